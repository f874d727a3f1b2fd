"""Takes the pictures for the README and the tutorials: python docs/figure.py [NAME ...]

It needs the dev extra, and Chromium.
"""

import runpy
import shutil
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

from bayesgrade.cli import main

HERE = Path(__file__).resolve().parent
follow = runpy.run_path(str(HERE.parent / "tests/tutorials.py"))["follow"]


def grade_the_example_class(folder):
    source = HERE.parent / "reference/example_class"
    main(["grade", str(source), "--out", str(folder), "--seed", "1"])


def after(tutorial):
    return partial(follow, f"tutorials/{tutorial}.md")


# For each picture: what fills a folder, the page in that folder, and the height in pixels.
PICTURES = {
    "report": (grade_the_example_class, "student_3/bayes.html", 560),
    "tutorials/summary": (after("existing-assignment"), "results/summary.html", 605),
    "tutorials/mistake": (after("new-exercise"), "counting_course/report.html", 595),
    "tutorials/self-check": (after("student"), "handout/report.html", 410),
}

if __name__ == "__main__":
    for name in sys.argv[1:] or PICTURES:
        fill, file, height = PICTURES[name]
        with TemporaryDirectory() as folder:
            fill(Path(folder))
            with sync_playwright() as playwright:
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
                page = browser.new_page(viewport={"width": 900, "height": height})
                page.goto(Path(folder, file).as_uri())
                page.screenshot(path=HERE / f"{name}.png")
