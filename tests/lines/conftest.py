import pytest

from bayesgrade.core.findings import with_findings
from bayesgrade.core.settings import Settings
from bayesgrade.jobs.lines.submission import findings_on
from bayesgrade.jobs.submission import grade_submission
from bayesgrade.submission.reading import read_submission
from work import write


@pytest.fixture(scope="session")
def search(sandbox, tmp_path_factory):
    """Grades a student's files, and gives the report with its lines, and the findings by task."""

    def search(course, files, classmates=None):
        folder = read_submission([write(tmp_path_factory.mktemp("student"), files)])
        (report,) = grade_submission(course, folder, sandbox, Settings(seed=1))
        found = findings_on(course, folder, report, sandbox, classmates or {})
        return with_findings(report, found), {finding.task: finding for finding in found}

    return search
