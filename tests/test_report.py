"""Reports that users have stored must open in every later release."""

import json

from bayesgrade.report import Report
from work import ROOT


def test_a_format_1_report_opens_whole():
    stored = (ROOT / "tests/stored/report-format-1.json").read_text(encoding="utf-8")
    assert json.loads(Report.from_json(stored).to_json()) == json.loads(stored)
