"""An instructor's path and a student's, in Chromium. SCREENSHOTS names a folder for every page."""

import csv
import os
import re
import zipfile
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from live import Service
from work import PASSWORD, SLOW_BAYES, answer, needs, notebook, wait_until, write

pytestmark = pytest.mark.servers

OTHER_POINTS = """
from bayesgrade.service.models import Assignment
bayes = Assignment.objects.get(name="bayes")
bayes.breakdown["points"]["update"] = 5  # as if the course had had these until a restart
bayes.save()
"""
CLOSE_ALL = """
from bayesgrade.service.models import Assignment
Assignment.objects.update(is_open=False)
"""
WRITTEN = {"cell_type": "markdown", "source": "## Written question\nThe prior <b>matters</b>."}


@pytest.fixture
def new_page():
    chromium = needs("TEST_CHROMIUM", "Chromium")
    complaints = []

    def new_page():
        page = browser.new_context(timezone_id="Asia/Tokyo").new_page()
        page.on("console", lambda m: "Security Policy" in m.text and complaints.append(m.text))
        page.on("pageerror", complaints.append)
        page.on(
            "request",
            lambda r: re.match(r"http://(127.0.0.1|localhost):", r.url) or complaints.append(r.url),
        )
        page.on(
            "response",
            lambda r: (
                r.status < 400 or "/lti/" in r.url or complaints.append(f"{r.status} {r.url}")
            ),
        )
        return page

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])
        yield new_page
    assert complaints == []


def look(page, name, words):
    """The page says this, fits a phone and a desk, and has no serious barrier in either theme."""
    page.get_by_text(words).first.wait_for()
    for theme, width in [("dark", 375), ("light", 1100)]:
        page.emulate_media(color_scheme=theme)
        page.set_viewport_size({"width": width, "height": 700})
        page.wait_for_function("document.documentElement.scrollWidth <= innerWidth", timeout=5000)
        if folder := os.environ.get("SCREENSHOTS"):
            page.screenshot(path=Path(folder, f"{name}-{width}.png"), full_page=True)
    page.evaluate(Path(needs("TEST_AXE", "axe-core")).read_text(encoding="utf-8"))
    for theme, width in [("dark", 375), ("light", 1100)]:
        page.emulate_media(color_scheme=theme)
        page.set_viewport_size({"width": width, "height": 700})
        found = page.evaluate("axe.run({resultTypes: ['violations']})")["violations"]
        serious = [
            (v["id"], v["nodes"][0]["html"])
            for v in found
            if v["impact"] in ("serious", "critical")
        ]
        assert serious == [], (name, theme)


def press(page, name, role="button"):
    page.get_by_role(role, name=name).first.click()


def go(page, *links):
    for name in links:
        press(page, name, "link")


def fill(page, **fields):
    for name, value in fields.items():
        page.fill(f'[name="{name}"]', value)


def downloaded(page, name, role="link"):
    with page.expect_download() as download:
        press(page, name, role)
    return download.value.path()


def rows(path):
    return [*csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines())]


def test_a_term_in_the_browser(new_page, tmp_path):
    files = {
        "roster.csv": "username,name,section\nstudent_1,Student One,A\nstudent_2,Student Two,B\n",
        "wrong.ipynb": notebook(SLOW_BAYES.replace("product / sum(products)", "product")),
        "right.ipynb": notebook(answer("bayes"), WRITTEN),
        "canvas.csv": "Student,ID,SIS Login ID,Bayes (1)\nPoints Possible,,,24\nOne,1,student_1,\n",
    }
    write(tmp_path, files)
    staff, student = new_page(), new_page()
    with Service(tmp_path / "home", "--jobs=1") as service:
        staff.goto(re.search(r"http\S+", service.said())[0])
        look(staff, "first", "Create the first instructor")
        fill(staff, username="instructor", password1=PASSWORD, password2=PASSWORD)
        assert staff.input_value("[name=timezone]") == "Asia/Tokyo"
        press(staff, "Create")
        look(staff, "class-empty", "No exercise is open")
        go(staff, "Time zone, late work")
        staff.select_option("[name=timezone]", "Europe/London")
        fill(staff, per_day="0.1")
        look(staff, "settings", "Late penalty")
        press(staff, "Save")
        go(staff, "Settings of 1.")
        staff.check("[name=is_open]")
        fill(staff, due_0="2099-02-01", due_1="17:00", attempts="3", written="2")
        look(staff, "settings-exercise", "Points for update")
        press(staff, "Save")
        go(staff, "Roster")
        staff.set_input_files("[name=file]", tmp_path / "roster.csv")
        press(staff, "Import")
        look(staff, "roster-check", "2 would join")
        press(staff, "Import")
        look(staff, "roster", "Added 2 student(s)")
        links = rows(downloaded(staff, "Download links", "button"))
        press(staff, "Make a link for student_2")
        look(staff, "link", "Send it to them alone")

        student.goto(links[0]["link"])
        look(student, "invitation", "You will sign in as student_1")
        fill(student, new_password1=PASSWORD, new_password2=PASSWORD)
        press(student, "Save and sign in")
        press(student, "Sign out")
        look(student, "sign-in", "lost your password")
        fill(student, username="student_1", password=PASSWORD)
        press(student, "Sign in")
        look(student, "home", "1 Feb 2099, 17:00:00 GMT")
        handout = zipfile.ZipFile(downloaded(student, "Download the handout"))
        assert "handout/bayes.ipynb" in handout.namelist()
        go(student, "Bayes' theorem")
        assert student.locator("math mfrac").first.bounding_box()["height"] > 30
        student.set_input_files("[name=file]", tmp_path / "wrong.ipynb")
        # Until it has been looked at, the page must not hear of its report, or it would reload.
        student.route(re.compile(r"\?waiting$"), lambda route: route.abort())
        press(student, "Hand in")
        look(student, "waiting", "Your work is stored")
        student.unroute_all()
        look(student, "report", "Fix this first")
        go(student, "Bayes' theorem")
        student.set_input_files("[name=file]", tmp_path / "right.ipynb")
        press(student, "Hand in")
        look(student, "report-right", "Every function is right")
        go(student, "Bayes' theorem")
        look(student, "exercise", "you have 1 of 3 left")
        go(student, "Tokens")
        press(student, "Make a token")
        look(student, "tokens", "Copy it now")
        token = student.inner_text("#token")
        assert service.report(token, 1)["score"] == 7
        go(student, "Password")
        look(student, "password", "Change your password")

        go(staff, "Class", "Class summary")
        look(staff, "summary", "Marks by task")
        go(staff, "written answers")
        look(staff, "written", "0 of 1")
        go(staff, "Mark 1")
        look(staff, "answer", "The prior <b>matters</b>.")
        staff.keyboard.type("01234/Say why it matters.")
        for key in ("Escape", "4", "Enter"):
            staff.keyboard.press(key)
        look(staff, "question", "No answer is left")
        go(staff, "1.5 of 2")
        staff.get_by_text("Marked by instructor").wait_for()
        staff.wait_for_load_state()
        staff.keyboard.press("a")
        assert staff.input_value("[name=comment]") == ""
        fill(staff, comment="Say why it matters. Then stop.")
        staff.locator("[data-comment]").click()
        both = "Say why it matters. Then stop.\nSay why it matters."
        assert staff.input_value("[name=comment]") == both
        staff.keyboard.press("Enter")
        staff.get_by_text("No answer is left").wait_for()
        staff.goto(f"{service.url}/class/bayes/marks")
        go(staff, "student_1")
        look(staff, "marking", "“Finds both probabilities” + “Explains")
        go(staff, "Marks in 1.")
        look(staff, "marks", "11.5 of 12")
        go(staff, "student_2")
        fill(staff, override="6")
        press(staff, "Save and go to the next")
        press(staff, "Regrade every upload")
        staff.get_by_text("2 upload(s) will be graded again").wait_for()
        go(staff, "Class")
        look(staff, "class", "Handed in")
        assert [row["final"] for row in rows(downloaded(staff, "grades.csv"))] == ["11.5", "6"]
        go(staff, "fill in a gradebook")
        staff.set_input_files("[name=file]", tmp_path / "canvas.csv")
        staff.get_by_label("Bayes' theorem").check()
        press(staff, "Fill it in")
        look(staff, "gradebook", "Filled")
        assert rows(downloaded(staff, "gradebook-filled.csv"))[1]["Bayes (1)"] == "23"
        staff.goto(f"{service.url}/exercises/supernova_grid/")
        look(staff, "equations", "Hand in")
        for link, words in [
            ("import a policy file", "Import a policy file"),
            ("Extensions", "Or until"),
            ("All students", "11.5 of 12"),
            ("Being graded", "upload(s)"),
            ("End the term", "Nothing is deleted"),
            ("erase a student", "cannot be undone"),
        ]:
            go(staff, "Class", link)
            look(staff, link.replace(" ", "-"), words)
        go(staff, "Roster", "student_1")
        look(staff, "person", "Their data")
        staff.goto(f"{service.url}/attempts/1/")
        look(staff, "code", "def update")

        student.goto(f"{service.url}/attempts/2/")
        look(student, "report-final", "From the marker: Say why it matters.")
        go(student, "Bayes' theorem")
        student.get_by_text("Query this mark").click()
        fill(student, text="Did the fourth item not apply?")
        press(student, "Send it")
        look(student, "query", "no reply yet")
        go(staff, "Class", "1 query")
        look(staff, "queries", "fourth item")
        fill(staff, text="It did not.")
        go(staff, "student_1")
        staff.get_by_text("Their query").wait_for()
        go(staff, "Reply to it")
        expect(staff.locator("[name=text]")).to_have_value("It did not.")
        staff.context.clear_cookies(name="bayesgrade_session")
        press(staff, "Send")
        look(staff, "expired", "It did not.")
        fill(staff, username="instructor", password=PASSWORD)
        press(staff, "Sign in")
        look(staff, "send-again", "what you typed is here")
        staff.get_by_role("button", name="Send it again").dblclick(delay=20)
        staff.get_by_text("student_1 has your reply").wait_for()

        copied = answer("intervals", style="library")
        for own in (token, *service.enrol(1)):
            service.report(own, service.upload(own, copied, "intervals"))
        staff.goto(f"{service.url}/class/intervals/marks")
        go(staff, "Work that is alike")
        look(staff, "similar", "student_0 and student_1")
        go(staff, "student_0 and student_1")
        look(staff, "similar-pair", "Shared passages are marked")
        assert staff.locator(".side mark").count() > 0

        service.manage("shell", "-v0", "-c", OTHER_POINTS)
        go(staff, "Class", "changes to confirm")
        look(staff, "changes", "were 5, and are now 3")
        press(staff, "Confirm")
        staff.get_by_text("There are none").wait_for()


def test_faulty_lines_classes_and_past_terms_in_the_browser(new_page, tmp_path):
    staff, slip = (
        new_page(),
        answer("bayes", ("product / sum(products)", "product * sum(products)")),
    )
    with Service(tmp_path / "home", "--jobs=1") as service:
        staff.goto(re.search(r"http\S+", service.said())[0])
        fill(staff, username="instructor", password1=PASSWORD, password2=PASSWORD)
        press(staff, "Create")
        for token in (tokens := service.enrol(3)):
            service.report(token, last := service.upload(token, slip))
        staff.goto(f"{service.url}/attempts/{last}/")
        look(staff, "line", "Look at the operators")
        for number, token in enumerate(tokens, 1):
            wait_until(lambda t=token, n=number: service.is_searched(t, n))
        go(staff, "Class", "Class summary")
        look(staff, "summary-groups", "Mark them together")
        go(staff, "Mark them together")
        look(staff, "failures", "3 students")
        fill(staff, points="2", comment="Divide by the evidence.")
        press(staff, "Mark them")
        staff.get_by_text("Saved the mark for 3").wait_for()
        service.report(tokens[0], mended := service.upload(tokens[0], answer("bayes")))
        staff.goto(f"{service.url}/attempts/{mended}/since/1")
        look(staff, "compare", "(mended)")

        go(staff, "Roster", "student_1")
        staff.select_option("[name=other]", label="student_2")
        press(staff, "See what joining")
        look(staff, "join", "This cannot be undone")
        press(staff, "Join them")
        go(staff, "Class", "Make another class")
        fill(staff, title="Evening class")
        look(staff, "new-class", "A new class")
        press(staff, "Make it")
        look(staff, "second-class", "No exercise is open")
        go(staff, "Your classes")
        look(staff, "classes", "Make a new class")

        service.manage("shell", "-v0", "-c", CLOSE_ALL)
        staff.goto(f"{service.url}/class/term")
        fill(staff, title="Next year")
        staff.check("[name=sure]")
        press(staff, "End this term")
        look(staff, "next-term", "It is under Your classes")
        go(staff, "Your classes", "Bayesian methods", "1. Bayes")
        go(staff, "student_1")
        fill(staff, override="9.5", reason="The appeal was upheld.")
        staff.get_by_role("button", name="Save", exact=True).click()
        look(staff, "appeal", "Reason: The appeal was upheld.")
        staff.goto(f"{service.url}/c/bayesian-methods/class/term/remove")
        look(staff, "remove-term", "read back whole")
        staff.check("[name=sure]")
        press(staff, "Export it, and remove it")
        go(staff, "as a past term")
        fill(staff, title="Last year")
        look(staff, "load-archive", "as a past term")
        press(staff, "Load it")
        look(staff, "past-term", "is loaded")
