"""Takes the README's picture of a report: python docs/figure.py

It needs the dev extra, and Chromium.
"""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

from bayesgrade.cli import main

HERE = Path(__file__).resolve().parent

if __name__ == "__main__":
    with TemporaryDirectory() as out, sync_playwright() as playwright:
        main(["grade", str(HERE.parent / "reference/example_class"), "--out", out, "--seed", "1"])
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 900, "height": 560})
        page.goto(Path(out, "student_3/bayes.html").as_uri())
        page.screenshot(path=HERE / "report.png")
