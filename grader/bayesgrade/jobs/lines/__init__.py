"""After marking, this finds each failing task's faulty line, and records its behaviour."""

import logging

from bayesgrade.core.findings import with_findings
from bayesgrade.core.report import Report
from bayesgrade.course import Course
from bayesgrade.sandbox.launcher import Launcher
from bayesgrade.submission.folder import Folder


def with_its_lines(course: Course, folder: Folder, report: Report, launcher: Launcher) -> Report:
    """For a command that grades one submission. If the search fails, the report is unchanged."""
    if not report.needs_search:
        return report
    from bayesgrade.jobs.lines.submission import findings_on  # right work needs none of this

    try:
        return with_findings(report, findings_on(course, folder, report, launcher, {}))
    except Exception as error:
        logging.getLogger(__name__).warning("The search for faulty lines failed: %r", error)
        return report
