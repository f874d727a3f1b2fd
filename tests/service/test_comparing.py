"""Each account's own data, and work that is alike."""

import io
import re
import zipfile

from django.contrib.auth.models import User
from django.urls import reverse

from bayesgrade.service import terms
from bayesgrade.service.dispatch import Dispatcher
from bayesgrade.service.models import Assignment, Attempt
from bayesgrade.service.people import enrol
from survey import typed
from uploads import InProcessWorkers, client_of, file, submit
from work import COURSE, answer


def hand_in(student, exercise, work):
    Assignment.objects.update(is_open=True)
    client_of(student).post(f"/exercises/{exercise}/", file(work))
    dispatcher = Dispatcher(InProcessWorkers(COURSE), 0, 1)
    dispatcher.step(), dispatcher.step()
    return Attempt.objects.last().report()


def test_data_follow_the_account_whatever_the_file_says_and_through_a_change_of_name(users, staff):
    student = users["student_1"]
    borrowed = hand_in(student, "own_survey", typed("student_2"))
    assert (borrowed.score < 4, borrowed.student_id) == (True, "student_1")
    assert any("your account's is student_1" in note for note in borrowed.notes)

    submit(staff, reverse("person", args=[student.pk]), username="renamed")
    student.refresh_from_db()
    assert hand_in(student, "own_survey", typed(None, whose="student_1")).score == 10
    client = client_of(student)
    assert student.username == "renamed"
    assert "<code>student_1<" in client.get("/exercises/own_survey/").text
    with zipfile.ZipFile(io.BytesIO(b"".join(client.get("/handout.zip")))) as handout:
        assert b'student_id = "student_1"' in handout.read("handout/own_survey.py")


def test_staff_see_a_pair_side_by_side_unless_it_is_a_team(users, staff):
    pair = users["student_1"], users["student_2"]
    for student in (*pair, pair[0]):
        work = answer("intervals", style="library") + f"# {Attempt.objects.count()}"
        hand_in(student, "intervals", work)
    address = "/class/intervals/similar?student=student_1&other=student_2"
    assert "<mark>" in staff.get(address).text
    table = b"".join(staff.get("/class/similar.csv")).decode().splitlines()
    assert [row.split(",")[:3] for row in table[1:]] == [["intervals", "student_1", "student_2"]]
    for student in pair:
        enrol(student, team="A")
    assert "<mark>" not in staff.get(address).text


def test_work_is_compared_with_earlier_terms_that_the_viewer_taught(
    users, staff, settings, tmp_path
):
    settings.HOME, work = tmp_path, answer("intervals", style="library")
    for student in ("student_1", "student_2"):
        hand_in(users[student], "intervals", f"{work}# {student}")
    Assignment.objects.update(is_open=False)
    terms.end_term(users["instructor"], "Next", None)
    enrol(users["student_2"])
    hand_in(users["student_2"], "intervals", work)
    address = "/class/intervals/similar?earlier=1"
    assert "student_" not in staff.get("/class/intervals/similar").text
    pairs = re.findall(r"<li><a href=.*?>(.*?)</a>", staff.get(address).text)
    assert [re.findall(r"student_\d(?: \()?", pair) for pair in pairs] == [
        ["student_1 (", "student_2"]
    ]
    colleague = User.objects.create_superuser("colleague")
    assert "student_" not in client_of(colleague).get(address).text
