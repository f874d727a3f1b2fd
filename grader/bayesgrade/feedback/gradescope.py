"""A report as Gradescope's `results.json`."""

import json

from bayesgrade.feedback import text
from bayesgrade.report import Report


def render(report: Report) -> str:
    remarks = [*report.notes, *map(text.render_task, report.pasted)]
    remarks += [f"For staff to look at: {r}" for r in report.review if r not in report.notes]
    results: dict[str, object] = {"output": "\n".join(remarks), "output_format": "text"}
    # Work that could not be graded has no score at all, so that it is not recorded as 0.
    if report.score is not None:
        results["score"] = report.score
        results["tests"] = [
            {
                "name": task.name,
                "score": task.score,
                "max_score": task.max_score,
                "status": "failed" if task.needs_work else "passed",
                "output": task.feedback,
                "output_format": "text",
                "visibility": "visible",
            }
            for task in report.tasks
        ]
    return json.dumps(results, indent=2) + "\n"
