"""The service inside an LMS's frame, and in a tab of its own, in Chromium."""

import re
from urllib.parse import urlencode

import pytest
import test_browser
from test_browser import fill, go, look, press

from live import Service
from lms import Lms
from work import PASSWORD, SLOW_BAYES, WRONG_BAYES, wait_until, write

pytestmark = pytest.mark.servers
new_page = test_browser.new_page


def test_a_term_in_the_lms(new_page, tmp_path):
    def opened(person, hint="exercise", target="frame"):
        (page := new_page()).goto(f"{lms.url}/course?as={person}&for={hint}&in={target}")
        return page.frame_locator("iframe") if target == "frame" else page

    files = write(tmp_path, {"wrong.py": WRONG_BAYES, "right.py": SLOW_BAYES})
    with Service(tmp_path / "home", "--jobs=1") as service, Lms(service.url) as lms:
        (staff := new_page()).goto(re.search(r"http\S+", service.said())[0])
        fill(staff, username="instructor", password1=PASSWORD, password2=PASSWORD)
        press(staff, "Create")
        go(staff, "Settings of 1.")
        staff.check("[name=is_open]")
        press(staff, "Save")
        go(staff, "LMS")
        fill(staff, **lms.settings())
        press(staff, "Save")
        staff.get_by_text("No course has been seen").wait_for()
        opened("teacher-1", "choose").get_by_text("not linked").wait_for()
        staff.reload()
        press(staff, "Link this course")
        look(staff, "lms", "That course is linked")

        lms.people += ["learner-1", "learner-2", "assistant-1"]
        lms.custom = {}
        press(frame := opened("teacher-1", "choose"), "Bayes' theorem")
        frame.owner.page.get_by_text("Added 1. Bayes' theorem, out of 10").wait_for()
        frame = opened("learner-1")
        frame.locator("[name=file]").set_input_files(files / "wrong.py")
        press(frame, "Hand in")
        frame.get_by_text("Fix this first").wait_for()
        wait_until(lambda: lms.marks() == [("learner-1", 7, "FullyGraded")])

        # In a tab of its own, with the LMS down, and then through a restart.
        lms.failing = {"scores"}
        tab = opened("learner-1", target="_self")
        tab.set_input_files("[name=file]", files / "right.py")
        press(tab, "Hand in")
        tab.get_by_text("Your work is stored").wait_for()
        service.stop()
        service.start()
        tab.get_by_text("Every function is right").wait_for()
        go(staff, "Class", "1 mark(s)")
        look(staff, "unsent", "learner-1")  # named by the launch or the roster, whichever was first
        lms.failing = set()
        press(staff, "Try all")
        wait_until(lambda: lms.marks()[1:] == [("learner-1", 10, "FullyGraded")])
        go(staff, "Roster")
        staff.get_by_text("lms-learner-2").wait_for()

        # A browser that drops the first cookie is offered a tab.
        first = urlencode(lms.first_step("learner-2"))
        (page := new_page()).goto(f"{service.url}/lti/login?{first}&probed=1")
        look(page, "new-tab", "a tab of its own")
        with page.expect_popup() as popup:
            go(page, "Open it in a new tab")
        popup.value.get_by_text("Your notebook or script").wait_for()

        # A choice that is made in such a tab goes back through the LMS's frame.
        for kind in ("canvas", "moodle"):
            lms.kind = kind
            (page := new_page()).goto(
                f"{lms.url}/course?as=teacher-1&for=choose&in=frame&no_cookies=1"
            )
            with page.expect_popup() as popup:
                go(page.frame_locator("iframe"), "Open it in a new tab")
            with popup.value.expect_event("close"):
                popup.value.get_by_role("button", name="Bayes' theorem").click(no_wait_after=True)
            page.get_by_text("Added 1. Bayes' theorem, out of 10").wait_for()
