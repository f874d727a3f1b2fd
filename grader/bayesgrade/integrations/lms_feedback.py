"""`feedback.zip`, which an LMS hands out as comments on the submissions."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import PurePosixPath

from bayesgrade.core.report import Report
from bayesgrade.feedback import html, text
from bayesgrade.formats.zips import zipped
from bayesgrade.marks.final import Mark

Handed = Sequence[tuple[Mark, Report]]


def feedback_zip(handed: Handed, page_of: Callable[[Mark], bytes]) -> bytes:
    by_student = defaultdict(list)
    for mark, report in handed:
        if mark.student.upload_prefix:
            by_student[mark.student.key].append((mark, report))
    files: dict[str, bytes] = {}
    for own in by_student.values():
        pages = {mark.exercise: page_of(mark) for mark, _ in own}
        student = own[0][0].student
        if student.lms_files:
            files.update(_for_canvas(own, pages))
        else:
            files |= {f"{student.upload_prefix}{n}-feedback.html": p for n, p in pages.items()}
    return zipped(files.items())


def _for_canvas(own: Handed, pages: dict[str, bytes]) -> Iterator[tuple[str, bytes]]:
    """Canvas gives each feedback file the name of the student's own, so their types must match."""
    names, by_file = own[0][0].student.lms_files, defaultdict(list)
    for mark, report in own:
        graded = report.file or ""
        found = [name for file, name in names.items() if f"{graded}/".startswith(f"{file}/")]
        by_file[[*found, *names.values()][0]].append((mark, report))
    for name, handed in by_file.items():
        plain = "\n".join(text.render(report) for _, report in handed)
        match PurePosixPath(name).suffix.lower():
            case ".ipynb":
                yield name, _notebook(handed)
            case ".zip":
                yield (
                    name,
                    zipped((f"{m.exercise}-feedback.html", pages[m.exercise]) for m, _ in handed),
                )
            case ".html" | ".htm":
                yield name, pages[handed[0][0].exercise]
            case ".py":
                yield name, re.sub(r"^(?=.)", "# ", plain, flags=re.M).encode()
            case _:
                yield name, plain.encode()


def _notebook(handed: Handed) -> bytes:
    """A notebook with the feedback as outputs, since a viewer would interpret it as Markdown."""
    cells: list[object] = [
        {
            "cell_type": "code",
            "id": f"feedback-{number}",
            "metadata": {},
            "execution_count": None,
            "source": f"# Feedback on {report.exercise}. There is nothing to run.",
            "outputs": [
                {
                    "output_type": "display_data",
                    "metadata": {},
                    "data": {
                        "text/plain": text.render(report),
                        "text/html": html.render_cells(report),
                    },
                }
            ],
        }
        for number, (_, report) in enumerate(handed)
    ]
    return json.dumps({"nbformat": 4, "nbformat_minor": 5, "metadata": {}, "cells": cells}).encode()
