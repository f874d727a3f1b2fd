"""What markers do: the queue of written answers, and decisions on one student."""

import re
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.db.models import F
from django.test.utils import CaptureQueriesContext

from bayesgrade.service.models import (
    Assignment,
    Attempt,
    Claim,
    Decision,
    Extension,
    Offering,
    Query,
)
from bayesgrade.service.records import record_of
from uploads import DUE, attempt, client_of, exercise, file, reasons, report_of, submit, text_of

STUDENT = "/class/student_1/bayes.html"
RUBRIC = "/class/bayes/questions/1/rubric"
NEXT = "/class/bayes/questions/1/next"


@pytest.fixture
def student(users):
    Offering.objects.update(per_day=0.1, zero_after_days=5)
    Assignment.objects.filter(name="bayes").update(due=DUE, written=5)
    return users["student_1"]


@pytest.fixture
def marker(users):
    return client_of(users["marker"])


def mark(student):
    return record_of(student, Assignment.objects.get(name="bayes")).mark


def give(client, upload, **fields):
    return submit(client, f"/class/answers/{upload.pk}/1", **fields)


@pytest.mark.parametrize(("hours_late", "final"), [(-1, 15), (1, 13.5), (100, 12)])
def test_an_upload_with_no_answer_keeps_the_last_one(student, staff, hours_late, final):
    give(staff, attempt(student, 7, -2, written="Because."), points=5)
    attempt(student, 10, hours_late)
    assert mark(student).final == final
    assert "Because." in staff.get(STUDENT).text


def test_a_better_upload_with_new_words_is_queued_and_the_mark_stands_meanwhile(student, staff):
    give(staff, attempt(student, 7, written="Because."), points=4)
    second = attempt(student, 10, written="Other words.")
    assert mark(student).final == 11
    assert "may change this mark" in client_of(student).get("/exercises/bayes/").text
    assert staff.get(NEXT).url == f"/class/answers/{second.pk}/1"
    give(staff, second, nothing="on", comment="Not this time.")
    assert "Not this time." in client_of(student).get(f"/attempts/{second.pk}/").text
    assert (mark(student).final, mark(student).waiting) == (11, [])


def test_a_mark_comes_back_when_its_upload_counts_again(student, staff):
    give(staff, attempt(student, 7, -1, written="One."), points=4)
    second = attempt(student, 10, 24 * 6, written="Two.")
    Extension.objects.create(student=student, days=9)
    give(staff, second, points=2)
    assert mark(student).final == 12
    Extension.objects.all().delete()
    assert mark(student).final == 11


def test_a_provisional_mark_is_out_of_the_true_total_and_allows_for_lateness(student):
    attempt(student, 10, 24 * 6, written="Because.")
    page = text_of(client_of(student).get("/exercises/bayes/"))
    assert "Your mark: 0 of 15 so far" in page
    assert "5 of those are for what you write" in page


def test_a_file_that_is_no_attempt_uses_none(student):
    Assignment.objects.update(attempts=1)
    made, client = [attempt(student, "blank"), attempt(student, "unreadable")], client_of(student)
    for upload in made:
        assert "uses no attempt" in client.get(f"/attempts/{upload.pk}/").text
    assert "you have 1 of 1 left" in text_of(client.get("/exercises/bayes/"))
    attempt(student, 7)
    assert client.post("/exercises/bayes/", file("# more")).status_code == 403


def test_markers_get_different_answers_in_one_order_with_no_names(student, staff, marker):
    people = [User.objects.create(username=f"synthetic_{n:02}") for n in range(12)]
    made = [attempt(person, 10, written=f"Answer {person.pk}.") for person in people]

    def listed():
        return re.findall(r"/class/answers/\d+/1", staff.get("/class/bayes/questions/1/").text)

    order = listed()
    assert order != [f"/class/answers/{upload.pk}/1" for upload in made]
    assert [client.get(NEXT).url for client in (staff, marker, staff)] == [*order[:2], order[0]]
    page = staff.get(order[0]).text
    assert "synthetic" not in page
    for words in ("Two people test positive", "degree of belief", "Finds both probabilities"):
        assert words in page
    assert "marker has this answer open" in staff.get(order[1]).text
    saved = submit(staff, order[0], items=["numbers"], comment="Say why.")
    assert staff.get(saved.url).url == order[2]
    assert 'data-comment="Say why."' in staff.get(order[2]).text
    Claim.objects.update(until=F("until") - timedelta(hours=1))
    assert (staff.get(NEXT).url, listed()) == (order[1], order)


def test_a_change_to_an_items_points_updates_everyone(student, staff, marker):
    upload = attempt(student, 10, written="Because.")
    assert "Not saved" in give(marker, upload).text
    give(marker, upload, items=["numbers", "reason"], comment="<i>Say why</i>")
    assert mark(student).final == 12.5
    assert marker.get("/class/bayes/questions/1/rubric").status_code == 403
    assert "add up to 5.75, and must add up to 5" in submit(staff, RUBRIC, item_numbers=2).text
    submit(staff, RUBRIC, item_numbers=2, item_reason=1, item_bayesian=1, item_frequentist=1)
    assert mark(student).final == 13
    page = client_of(student).get(f"/attempts/{upload.pk}/").text
    for words in ("✓ 2 of 2: Finds both", "✗ 0 of 1: Says what they", "&lt;i&gt;Say why"):
        assert words in page
    assert "degree of belief" not in page
    assert "“Finds both probabilities” + “Explains why" in staff.get(STUDENT).text


@pytest.mark.parametrize(
    ("address", "field"), [(STUDENT, "override"), (STUDENT, "task_update"), ("", "points")]
)
def test_a_second_marker_sees_the_first_ones_mark_before_replacing_it(
    student, staff, marker, address, field
):
    upload = attempt(student, 7, written="Because.")
    address = address or f"/class/answers/{upload.pk}/1"
    older = staff.get(address).text
    submit(marker, address, **{field: 1})
    refused = submit(staff, address, older, **{field: 2}).text
    assert "marker has saved" in refused
    submit(staff, address, refused)
    assert [*Decision.objects.values_list("by", "points")] == [("marker", 1), ("instructor", 2)]


def test_a_mark_is_not_saved_from_a_page_that_showed_other_points(student, staff):
    older = staff.get(STUDENT).text
    Assignment.objects.update(written=7)
    assert "points have just changed" in submit(staff, STUDENT, older, override=9.5).text


@pytest.mark.parametrize(
    ("address", "first", "second"),
    [
        ("/class/bayes/settings", {"due_1": "18:00"}, {"attempts": 3}),
        ("/class/settings", {"credit": 0.5}, {"grace_minutes": 3}),
        (RUBRIC, {"item_numbers": 1, "item_reason": 1.5}, {"item_numbers": 2, "item_reason": 0.5}),
    ],
)
def test_an_older_settings_page_undoes_nothing(student, staff, address, first, second):
    older = staff.get(address).text
    assert submit(staff, address, **first).status_code == 302
    refused = submit(staff, address, older, **second).text
    assert "Someone has changed this" in refused
    assert submit(staff, address, refused).status_code == 302


def test_flagged_work_is_settled_without_an_override(student, staff):
    first = attempt(student, 7, written="Because.", review=["update: too slow"])
    give(staff, first, points=5)
    assert mark(student).final is None
    submit(staff, STUDENT, accept="on")
    assert mark(student).final == 12
    submit(staff, STUDENT, task_update=1)
    assert mark(student).final == 13
    attempt(student, 10, written="Because.")
    assert mark(student).final == 15
    submit(staff, f"{STUDENT}?upload={first.pk}", choose="on")
    assert (mark(student).final, mark(student).waiting) == (13, [])
    assert b",upload chosen | update | accepted" in staff.get("/class/grades.csv").getvalue()
    submit(staff, STUDENT, withdraw=Decision.objects.last().pk)
    assert (mark(student).final, Decision.objects.count()) == (15, 5)


def test_an_override_needs_no_upload_and_stands_until_its_total_changes(student, staff):
    submit(staff, STUDENT, override=4)
    assert (
        b"student_1,bayes,no_submission,,10,,4,15,0,4,override"
        in staff.get("/class/grades.csv").getvalue()
    )
    attempt(student, 10)
    staff.post("/class/bayes/regrade")
    assert (Attempt.objects.get().state, mark(student).final) == ("queued", 4)
    assert reasons(mark(student)) == ["upload 1 came after the override, and may be better"]
    submit(staff, STUDENT, override=4)
    assert reasons(mark(student)) == []
    Assignment.objects.update(written=7)
    assert mark(student).final is None
    assert "4 of 15, and is now out of 17" in reasons(mark(student))[0]


def test_a_comment_needs_no_upload(student, staff):
    Assignment.objects.update(is_open=False)
    submit(staff, STUDENT, comment="Come and see me.")
    assert "Come and see me." in client_of(student).get("/exercises/bayes/").text


def test_pages_of_marks_read_no_report(student, staff):
    attempt(student, 7)
    with CaptureQueriesContext(connection) as queries:
        for page in ("", "bayes/marks", "grades.csv", "marks-by-task.csv", "written.html"):
            assert staff.get(f"/class/{page}").status_code == 200
    assert not any("report_json" in query["sql"] for query in queries)


def test_to_send_the_same_work_again_does_not_undo_a_tasks_mark(student, staff):
    Assignment.objects.update(written=0)
    attempt(student, 10)
    submit(staff, STUDENT, task_update=0)
    attempt(student, 10)
    assert mark(student).final == 7


def test_marks_that_were_final_in_the_first_release_still_are(student):
    attempt(student, "grader_error")
    attempt(student, 7, written="Because.")
    given = {"kind": "written", "subject": "0", "points": 4, "out_of": 5}
    Decision.objects.create(
        student=student, assignment=exercise("bayes"), attempt=attempt(student, 10), **given
    )
    assert mark(student).final == 14


def test_a_tasks_mark_stays_with_the_code_that_it_was_given_for(student, staff):
    Assignment.objects.update(written=0)
    attempt(student, 7)
    submit(staff, STUDENT, task_update=1.5)
    second = attempt(student, 7, code="returns a constant")
    assert "7 of 10 for this upload" in text_of(client_of(student).get(f"/attempts/{second.pk}/"))
    submit(staff, f"{STUDENT}?upload={second.pk}", task_update=0)
    assert mark(student).final == 8.5


def test_a_comment_stays_on_its_upload_once_the_student_has_fixed_it(student, staff):
    Assignment.objects.update(written=0)
    first, own = attempt(student, 7), client_of(student)
    submit(staff, STUDENT, comment="Normalise it.")
    second = attempt(student, 10)
    pages = ["/exercises/bayes/", f"/attempts/{second.pk}/", f"/attempts/{first.pk}/"]
    assert ["Normalise it." in own.get(page).text for page in pages] == [False, False, True]


def test_a_decision_is_not_saved_on_a_report_that_has_changed_since_it_was_shown(student, staff):
    attempt(student, 7, review=["too slow"])
    older = staff.get(STUDENT).text
    Attempt.objects.update(**Attempt.fields_for(report_of(3, review=["it crashed"])))
    assert "have just changed" in submit(staff, STUDENT, older, accept="on").text
    assert not Decision.objects.exists()


def test_a_save_that_would_do_nothing_does_not_say_that_it_did(student, staff):
    attempt(student, 7)
    assert "nothing to save" in submit(staff, STUDENT).text
    assert submit(staff, STUDENT, next="1").url == "/class/bayes/marks"
    submit(staff, STUDENT, override=4)
    assert "would have no effect" in submit(staff, STUDENT, task_update=1).text
    assert Decision.objects.count() == 1


def test_a_marker_sees_the_query_and_the_mark_in_force(student, staff):
    upload = attempt(student, 7, written="Because.")
    Query.objects.create(student=student, assignment=exercise("bayes"), text="Is update not right?")
    submit(staff, STUDENT, task_update=1.5)
    for address in (STUDENT, f"/class/answers/{upload.pk}/1"):
        page = text_of(staff.get(address))
        assert "Is update not right?" in page
        assert "8.5 of 15 so far" in page
    assert "update 0 of 3 1.5" in text_of(staff.get(STUDENT))


def test_a_marker_keeps_an_answer_in_each_tab_and_can_step_back(users, student, staff, marker):
    people = [student, users["student_2"], User.objects.create(username="student_3")]
    made = [attempt(person, 10, written=f"Answer {person.pk}.") for person in people]
    addresses = [f"/class/answers/{upload.pk}/1" for upload in made]
    staff.get(addresses[0]), staff.get(addresses[1])
    assert marker.get(NEXT).url == addresses[2]
    for upload in made:
        give(staff, upload, points=1)
    give(staff, made[1], points=2)
    back = [re.findall(r'href="([^"]+)" data-key="p"', staff.get(a).text) for a in addresses]
    assert back == [[], addresses[:1], addresses[1:2]]
