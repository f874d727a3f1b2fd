"""A report as JUnit XML, with a test case for each task."""

from xml.etree import ElementTree

from bayesgrade.core.report import Report
from bayesgrade.feedback.text import feedback_with_lines
from bayesgrade.feedback.wording import LABELS


def render(report: Report) -> str:
    suite = ElementTree.Element("testsuite", name=report.exercise)
    for task in report.tasks:
        case = ElementTree.SubElement(suite, "testcase", classname=report.exercise, name=task.name)
        if task.needs_work:
            message = task.diagnosis or LABELS[task.status]
            kind = task.mistake or task.status
            failure = ElementTree.SubElement(case, "failure", message=message, type=kind)
            failure.text = feedback_with_lines(task)
        elif task.status == "deferred":
            ElementTree.SubElement(case, "skipped", message=task.feedback)
        elif task.feedback:
            ElementTree.SubElement(case, "system-out").text = task.feedback
    if not report.was_graded:
        case = ElementTree.SubElement(suite, "testcase", classname=report.exercise, name="file")
        ElementTree.SubElement(case, "error", message=" ".join(report.notes), type=report.status)
    remarks = [*report.notes, *(task.feedback for task in report.pasted)]
    ElementTree.SubElement(suite, "system-out").text = "\n".join(remarks)

    suite.set("tests", str(len(suite.findall("testcase"))))
    for key, tag in [("failures", "failure"), ("errors", "error"), ("skipped", "skipped")]:
        suite.set(key, str(len(suite.findall(f"*/{tag}"))))
    suites = ElementTree.Element("testsuites")
    suites.append(suite)
    ElementTree.indent(suites)
    return ElementTree.tostring(suites, encoding="unicode") + "\n"
