"""A person's decision belongs to the work that they saw, and reaches only identical work."""

from dataclasses import replace

import pytest

from bayesgrade.feedback import html, text
from bayesgrade.marks.final import final_mark
from bayesgrade.marks.policy import checked_policy
from bayesgrade.marks.scheme import schemes
from bayesgrade.marks.student import Student
from bayesgrade.marks.wording import remarks, with_mark
from bayesgrade.marks.work import Decision, Scores, Upload
from uploads import reasons, report_of
from work import AFTER, BAYES, COURSE, PROB_DISEASE, edited

TASK = Decision("task", "update", points=1.5, out_of=3)
COMMENT = Decision("comment", text="Look at update")


def scheme(**rules):
    fields = {"late": {"per_day": 0.1}, "exercises": {"bayes": rules}}
    return schemes(checked_policy(COURSE, fields))["bayes"]


def upload(number, report, days_late=0):
    return Upload(str(number), f"upload {number}", Scores.of(report), days_late)


def mark(uploads, decisions, counts="best", **rules):
    return final_mark(Student("student_1", ""), scheme(**rules), uploads, decisions, counts)


SCALED = f"""
{PROB_DISEASE}

SCALE = 3

def scaled(x):
    return SCALE * x

def update(prior, likelihood):
    return scaled(prior)

{AFTER}
"""


@pytest.fixture(scope="module")
def digest_of_update(grade):
    def digest(code):
        return Scores.of(grade(code)).code["update"]

    return digest


@pytest.mark.parametrize(
    ("edit", "is_same"),
    [
        (("    return scaled(prior)", "    # A remark\n    return scaled( prior )"), True),
        (("def prob_disease(", "print('hello')\ndef prob_disease("), True),
        ((AFTER, "def prob_disease_after(*given):\n    return 0.5"), True),
        (("scaled(prior)", "-12345.0, 99999.0"), False),
        (("SCALE * x", "SCALE + x"), False),
        (("SCALE = 3", "SCALE = 4"), False),
    ],
)
def test_a_tasks_code_is_all_that_it_depends_on_and_nothing_else(digest_of_update, edit, is_same):
    assert (digest_of_update(edited(SCALED, edit)) == digest_of_update(SCALED)) == is_same


def test_a_missing_function_is_the_same_only_in_the_same_file(digest_of_update):
    misnamed = edited(SCALED, ("def update", "def updat"))
    assert digest_of_update(misnamed) != digest_of_update(edited(misnamed, ("scaled(prior)", "1")))


def test_a_tasks_mark_does_not_reach_other_code_that_also_fails():
    first, second = upload(1, report_of(7)), upload(2, report_of(7, code="other"))
    given = [TASK.about(first)]
    assert mark([first, second], given, "last").final == 7
    assert mark([first, second], [*given, replace(TASK, points=0).about(second)]).final == 8.5
    late = replace(second, days_late=2)
    assert mark([first, late], [replace(TASK, points=3).about(late)]).final == 8


def test_a_tasks_mark_follows_its_code_into_later_work():
    first, second = upload(1, report_of(3)), upload(2, report_of(7))
    made = mark([first, second], [TASK.about(first)])
    assert (made.final, reasons(made)) == (8.5, [])


def test_a_person_is_told_when_a_mark_that_they_lowered_is_back():
    first, second = upload(1, report_of(10)), upload(2, report_of(10, code="renamed"))
    assert "Its code may have changed" in reasons(mark([first, second], [TASK.about(first)]))[0]
    mended = upload(1, report_of(7))
    assert reasons(mark([mended, second], [TASK.about(mended)])) == []


def test_a_mark_for_an_older_report_with_no_digests_stays_on_that_upload():
    scores = replace(Scores.of(report_of(7)), code={})
    first, second = Upload("1", "upload 1", scores), Upload("2", "upload 2", scores)
    assert mark([first, second], [TASK.about(first)], "last").final == 7


def test_accepting_covers_only_the_flags_that_were_shown():
    seen = upload(1, report_of(7, review=["too slow"]))
    now = upload(1, report_of(7, review=["too slow", "its id is also used by student_2"]))
    assert mark([seen], [Decision("accept").about(seen)]).final == 7
    assert reasons(mark([now], [Decision("accept").about(seen)])) == now.scores.review[1:]


@pytest.mark.parametrize(
    ("later", "is_shown"), [(report_of(10), False), (report_of(7), True), (report_of(3), True)]
)
def test_a_comment_is_shown_until_different_work_counts(later, is_shown):
    first = upload(1, report_of(7))
    said = remarks(mark([first, upload(2, later)], [COMMENT.about(first)]))
    assert ("From the marker: Look at update" in said) == is_shown


@pytest.mark.parametrize("changed", [{"numbers": 0.5}, {"numbers": 2}, {"numbers": 9}])
def test_a_rubric_adds_up_to_its_question(changed):
    (question,) = scheme(written=4, rubric=changed).questions
    work = upload(1, report_of(10, written="Because."))

    def ticked(items):
        return mark([work], [Decision("written", "0", items=items).about(work)], **rules).final

    rules, items = {"written": 4, "rubric": changed}, [*question.items]
    assert ticked(items) == 14
    assert ticked(items[:-1]) < 14


def test_every_format_is_headed_by_the_mark_in_force():
    report = report_of(7, written="Because.")
    work = upload(1, report, days_late=1)
    written = Decision("written", "0", points=-0.5, out_of=4, items=["numbers", "reason"])
    shown = with_mark(report, mark([work], [TASK.about(work), written.about(work)], written=4))
    assert text.render(shown).startswith("bayes: 8.6 of 14\n")
    assert "1.5/3  update: failed" in text.render(shown)
    for page in (html.render(shown), html.render_cells(shown)):
        assert "8.6 of 14" in page
        assert "7 of 10" not in page
        assert "−0.5 taken off by the marker" in page


def test_a_person_is_told_when_a_regrade_passes_a_task_that_they_had_marked():
    given = TASK.about(upload(1, report_of(7)))
    made = mark([upload(1, report_of(10))], [given])
    assert (made.final, "the checks now pass it" in reasons(made)[0]) == (8.5, True)


def test_a_person_is_told_when_an_older_deduction_does_not_reach_new_work():
    older = replace(first := upload(1, report_of(10)), scores=replace(first.scores, code={}))
    given = replace(TASK, upload="1", basis=older.scores.basis("task", "update"))
    assert reasons(mark([older], [given])) == []
    assert "in earlier work" in reasons(mark([older, upload(2, report_of(10))], [given]))[0]


@pytest.mark.parametrize(("later", "final"), [({}, 8.5), ({"code": "other"}, 7)])
def test_an_older_tasks_mark_reaches_the_same_code_once_both_are_regraded(later, final):
    first, second = upload(1, report_of(7)), upload(2, report_of(7, **later))
    given = replace(TASK, upload="1", basis=replace(first.scores, code={}).basis("task", "update"))
    assert mark([first, second], [given], "last").final == final


def test_an_override_brings_back_no_comment_and_keeps_its_own():
    first, second = upload(1, report_of(7)), upload(2, report_of(10))
    for latest, is_shown in [("2", False), ("1", True)]:
        override = Decision("override", upload=latest, points=5, out_of=10)
        said = remarks(mark([first, second], [COMMENT.about(first), override]))
        assert ("From the marker: Look at update" in said) == is_shown


def test_a_written_mark_does_not_pass_to_another_document(grade_files):
    def with_a_pdf(number, content):
        return upload(number, grade_files({"work.py": BAYES, "answer.pdf": content})["bayes"])

    first, given = with_a_pdf(1, "%PDF one"), Decision("written", "0", points=1, out_of=2)
    for content, final in [("%PDF one", 11), ("%PDF two", None)]:
        uploads = [first, with_a_pdf(2, content)]
        assert mark(uploads, [given.about(first)], "last", written=2).final == final
