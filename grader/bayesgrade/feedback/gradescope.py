"""A report as Gradescope's `results.json`."""

import json

from bayesgrade.core.report import Report
from bayesgrade.feedback import text


def render(report: Report) -> str:
    remarks = [*report.notes, *map(text.render_task, report.pasted)]
    remarks += [f"For staff to look at: {r}" for r in report.review if r not in report.notes]
    results: dict[str, object] = {"output": "\n".join(remarks), "output_format": "text"}
    if report.score is None:
        # Gradescope shows a reason only if there is some score, so unreadable work gets one entry
        # that is worth nothing. Our own failure gets none, and stays an error for staff to rerun.
        entry = {"name": "Not graded", "status": "failed", "visibility": "visible"}
        points = {"score": 0, "max_score": 0} if report.status == "unreadable" else {}
        results["tests"] = [entry | results | points]
    else:
        results["score"] = report.score
        tests: list[dict[str, object]] = [
            {
                "name": task.name,
                "score": task.score,
                "max_score": task.max_score,
                "status": "failed" if task.needs_work else "passed",
                "output": text.feedback_with_lines(task),
                "output_format": "text",
                "visibility": "visible",
            }
            for task in report.tasks
        ]
        if report.review:  # it is worth nothing, and shows in Gradescope's list of failed tests
            entry = {"name": "Provisional: for staff to look at", "status": "failed"}
            shown = {"output": "\n".join(report.review), "output_format": "text"}
            tests.append(entry | shown | {"score": 0, "max_score": 0, "visibility": "visible"})
        results["tests"] = tests
    return json.dumps(results, indent=2) + "\n"
