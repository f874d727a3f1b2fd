"""The service: a report comes before its lines, groups are marked once, and progress is shown."""

import pytest
from django.contrib.auth.models import User

from bayesgrade.jobs import runner
from bayesgrade.service import searching
from bayesgrade.service.dispatch import Dispatcher
from bayesgrade.service.models import Assignment, Attempt
from bayesgrade.service.records import record_of
from bayesgrade.service.starting import add_exercises
from shared_failures import NO_ROOT, RIGHT, TOO_WIDE, course_in
from uploads import InProcessWorkers, client_of, fields_of, file, text_of

GROUPS = "/class/one/failures"


class Service:
    def __init__(self, course):
        self.dispatcher = Dispatcher(InProcessWorkers(course), 1, 1)

    def upload(self, name, work):
        """Gives the student's browser, and the address of the report."""
        student = client_of(User.objects.get_or_create(username=name)[0])
        student.post("/exercises/one/", file(work))
        return student, f"/attempts/{Attempt.objects.latest('pk').pk}/"

    def work_until(self, **nothing_is):
        for _ in range(40):
            if not Attempt.objects.filter(**nothing_is).exists():
                return
            self.dispatcher.step()
        raise AssertionError(nothing_is)

    def finish(self):
        self.work_until(status="")
        self.work_until(needs_search=True)

    def final(self, name):
        return record_of(
            User.objects.get(username=name), Assignment.objects.get(name="one")
        ).mark.final


@pytest.fixture
def service(users, settings, tmp_path):
    settings.COURSE = course = course_in(tmp_path)
    add_exercises()
    searching.forget()
    Assignment.objects.update(is_open=True)
    yield Service(course)
    runner.close_launchers()


def set_policy(staff, text):
    assert staff.post("/class/policy", file(text, "policy.toml")).status_code == 302


def test_the_report_comes_first_and_only_staff_see_the_repair(service, staff):
    set_policy(staff, "[credit]\nslip = 0.5")
    student, address = service.upload("student_1", TOO_WIDE[1])
    service.upload("student_2", RIGHT)
    service.work_until(status="")
    assert "It may rise" in text_of(student.get(address))
    assert (service.final("student_1"), service.final("student_2")) == (None, 4)

    service.finish()
    page = student.get(address)
    assert "Look at the numbers in this line." in text_of(page)
    assert service.final("student_1") == 2
    assert "1.96" not in page.text
    assert "z = 1.96" in text_of(staff.get(address))

    set_policy(staff, "[credit]\nslip = 0.5\n[exercises.one]\nlines = false")
    assert "Look at the numbers" not in text_of(student.get(address))
    assert service.final("student_1") == 2


@pytest.mark.parametrize(("later", "late_mark"), [({}, 0), ({"later": "on"}, 3)])
def test_a_group_is_marked_once(service, staff, later, late_mark):
    sent = {n: service.upload(n, w) for n, w in zip("abcd", [*TOO_WIDE, NO_ROOT], strict=True)}
    service.finish()
    page = staff.get(GROUPS)
    assert "3 students in width" in text_of(page)
    assert "@mistake_in(width)" in page.text
    fields = fields_of(page.text) | {"points": 3, "comment": "That is <b>99%</b>."} | later
    assert staff.post(GROUPS, fields | {"points": 5}).status_code == 200
    assert staff.post(GROUPS, fields | {"members": fields["members"][:2]}).status_code == 302
    assert [service.final(name) for name in "abcd"] == [3, 3, 0, 0]
    assert "That is &lt;b&gt;99%" in sent["a"][0].get(sent["a"][1]).text

    for name in "ce":
        service.upload(name, TOO_WIDE[0] + "\n# again")
    service.upload("f", NO_ROOT)
    service.finish()
    assert [service.final(name) for name in "cef"] == [0, late_mark, 0]


def test_a_group_is_not_marked_if_a_member_has_handed_in_other_work(service, staff):
    for name, work in zip("abc", TOO_WIDE, strict=True):
        service.upload(name, work)
    service.finish()
    fields = fields_of(staff.get(GROUPS).text) | {"points": 3}
    service.upload("b", RIGHT)
    service.finish()
    assert "Not saved" in text_of(staff.post(GROUPS, fields))
    assert [service.final(name) for name in "abc"] == [0, 4, 0]


def test_a_student_compares_two_of_their_own_uploads(service, staff):
    student, first = service.upload("student_1", NO_ROOT)
    service.finish()
    _, second = service.upload("student_1", RIGHT)
    other, theirs = service.upload("student_2", RIGHT + "# private")
    service.finish()
    address = f"{second}since/{first.split('/')[2]}"
    assert address in student.get(second).text
    for reader in (student, staff):
        page = text_of(reader.get(address))
        assert "(mended)" in page
        assert "- error = sigma / count + error = sigma / count**0.5" in page
    assert other.get(address).status_code == 404
    assert student.get(f"{second}since/{theirs.split('/')[2]}").status_code == 404
