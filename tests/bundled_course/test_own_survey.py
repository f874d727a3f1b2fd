"""Each student's own survey, and the marking of what they report."""

import csv
import hashlib
import re
from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest

import bayesgrade
from bayesgrade.cli import main
from bayesgrade.core.settings import Settings
from bayesgrade.jobs.submission import grade_submission
from bayesgrade.publish.handout import handout_files
from bayesgrade.submission.folder import Folder
from bayesgrade_reference import own_survey as model
from survey import FIGURE, SURVEY, exact, exact_for, is_close, typed, with_mistake
from unsandboxed import grade_values
from work import COURSE, answer, edited, feedback, lost, notebook, starter, write

RETIRED = replace(SURVEY, own_data=model.retired_data)
NUMBERS = ["survey_intervals", "survey_intervals_with_offset", "survey_aics", "survey_k"]


def marked(whose="ab1", **changes):
    """The report for `ab1`, who gives the exact answers for `whose` data. None leaves one out."""
    values = {name: v for name, v in (exact(whose) | changes).items() if v is not None}
    return grade_values(SURVEY, values, "ab1")


@pytest.fixture(scope="module")
def copied(grade):
    """A classmate's numbers, in a file that has a function."""
    return grade(typed(whose="ab2") + "\ndef chi2(om, ol):\n    return om")


def digest(data):
    return hashlib.sha256(str([column.tolist() for column in data]).encode()).hexdigest()[:12]


def test_an_id_gives_these_very_numbers_however_it_is_typed():
    digests = [
        digest(bayesgrade.my_data(i)) for i in ("ab1", " AB1\n", "ａｂ１", 2410, "2410", "2411")
    ]
    assert digests[:3] == ["aebba0c52f5c"] * 3
    assert digests[3] == digests[4] != digests[5]
    for nothing in (..., None, " "):
        with pytest.raises(ValueError, match="There is no id"):
            bayesgrade.my_data(nothing)


def test_the_exact_answer_agrees_with_the_earlier_exercises():
    from bayesgrade_reference.supernova_grid import supernova_intervals

    own = exact("ab1")["survey_intervals"]
    grids = (np.linspace(2.5 * low - 1.5 * high, 2.5 * high - 1.5 * low, 61) for low, high in own)
    assert np.allclose(supernova_intervals(*exact("ab1")["data"], *grids), own, atol=0.001)


def test_typed_numbers_pass_and_a_classmates_do_not(grade, copied):
    report = grade(typed())
    assert (report.score, report.review, report.student_id) == (10, [], "ab1")
    assert {*NUMBERS[:3]} <= lost(copied).keys()


def test_the_handout_does_not_say_what_a_students_universe_is():
    """Its generator is given no Ωm or ΩΛ, and the one that was is kept from students."""
    files = handout_files(COURSE, [SURVEY])
    (generator,) = (text for name, text in files.items() if name.endswith("_own_survey.py"))
    assert re.findall(rb"\b(?:om|ol|omega_m|omega_l|_universe)\b", generator) == []
    assert [name for name in files if "retired_survey" in name] == []


def test_noise_moves_the_best_fit(monkeypatch):
    """So even the curve that a survey scatters around does not give its intervals away."""
    generator = COURSE.module("checks/_own_survey.py")
    surveys = [SURVEY.data_for(n) for n in range(10)]
    monkeypatch.setattr(generator, "_noise", lambda *_: 0)
    drifts = [
        np.sum((mu - SURVEY.data_for(n)[1]) / sigma**2) / np.sqrt(np.sum(sigma**-2))
        for n, (_, mu, sigma) in enumerate(surveys)
    ]
    assert 0.5 < np.std(drifts) < 1.5


@pytest.mark.slow
def test_a_classmates_bayes_factor_seldom_passes():
    (task,) = (task for task in SURVEY.results if task.name == "survey_k")
    factors = [model.survey_k(SURVEY.data_for(n), model.BOX) for n in range(80)]
    assert np.mean([is_close(task, a, b) for a, b in permutations(factors, 2)]) < 0.08


def test_numbers_from_an_earlier_handouts_data_keep_their_marks():
    data = RETIRED.data_for("ab1")
    assert digest(data) == "1c34f2afe3fc"
    values = exact_for(data)
    report = grade_values(SURVEY, values, "ab1")
    assert (report.score, report.review, "earlier handout" in report.notes[0]) == (10, [], True)

    # One result alone may have been read from that handout's generator, so a person decides.
    name = "survey_intervals_with_offset"
    report = grade_values(SURVEY, {name: values[name]}, "ab1")
    assert (report.score, ["earlier handout" in reason for reason in report.review]) == (0, [True])


@pytest.mark.slow
def test_work_with_another_id_is_told_so_before_anything_else(sandbox):
    folder = Folder(code={"work.py": typed("ab2").encode()})
    (report,) = grade_submission(COURSE, folder, sandbox, Settings(), account="ab1")
    assert "your account's is ab1" in report.notes[0]
    assert report.tasks[1].feedback.startswith("Your file has the id ab2")
    assert "halve" not in report.tasks[1].feedback


def test_a_last_cell_that_turns_the_aics_into_differences_costs_nothing(grade):
    report = grade(notebook(typed(), "survey_aics = [a - min(survey_aics) for a in survey_aics]"))
    assert (report.score, report.review) == (10, [])


@pytest.mark.slow
def test_a_prior_and_its_bayes_factor_are_read_as_they_were_checked(grade):
    checks = 'bayesgrade.check("survey_prior")\nbayesgrade.check("survey_k")'
    report = grade(notebook(typed(), checks, "survey_prior = [[0, 1], [-2, 3]]\nsurvey_k = 1e9"))
    assert (report.score, report.review) == (10, [])


@pytest.mark.slow
def test_a_file_that_gives_both_verdicts_goes_to_a_person(grade):
    other = ({"flat", "curved"} - {exact("ab1")["survey_verdict"]}).pop()
    work = notebook(typed(), 'bayesgrade.check("survey_verdict")', f"survey_verdict = {other!r}")
    assert [reason.partition(":")[0] for reason in grade(work).review] == ["survey_verdict"]


def test_no_feedback_gives_an_answer_away(copied):
    page = copied.to_json()
    numbers = np.concatenate([np.ravel(exact("ab1")[name]) for name in NUMBERS[:3]])
    assert [n for n in numbers if f"{n:.4f}"[:-1] in page] == []


def test_a_mistake_that_spoils_every_number_costs_once():
    report = marked(**with_mistake("sigma_not_squared", "ab1"))
    assert [(t.name, t.mistake) for t in report.tasks if t.needs_work] == [
        ("survey_intervals", "sigma_not_squared")
    ]
    assert (report.score, report.review) == (7, [])


def test_two_mistakes_cost_twice():
    mistakes = with_mistake("exponent_not_halved", "ab1") | with_mistake("no_penalty", "ab1")
    assert {*lost(marked(**mistakes))} == {"survey_intervals", "survey_aics"}


def test_a_bug_with_no_name_in_the_students_working_goes_to_a_person(copied):
    assert "one bug in `chi2` may spoil" in copied.review[0]
    assert [reason for reason in marked("ab2").review if "one bug" in reason] == []


def test_a_verdict_must_follow_from_the_students_own_aics():
    other = ({"flat", "curved"} - {exact("ab1")["survey_verdict"]}).pop().title()
    report = marked(**with_mistake("aics_swapped", "ab1"), survey_verdict=other)
    assert (report.score, report.tasks[-1].status) == (8, "follow_through")
    assert marked(survey_verdict=other).tasks[-1].mistake == "larger_aic_preferred"
    assert "report that too" in feedback(marked(survey_aics=None), "survey_verdict")


def test_near_a_tie_the_verdict_of_the_students_own_aics_passes():
    student = "ab17"
    values = exact(student)
    other = ({"flat", "curved"} - {values["survey_verdict"]}).pop()
    turned = values | {"survey_aics": values["survey_aics"][::-1], "survey_verdict": other}
    assert [task.status for task in grade_values(SURVEY, turned, student).tasks] == ["passed"] * 6


def test_the_bayes_factor_is_for_the_students_own_prior():
    wide, k = [[0, 1], [-1, 2]], exact("ab1")["survey_k"]
    assert marked(survey_prior=wide, survey_k=2 * k).score == 10
    assert {*lost(marked(survey_prior=wide))} == {"survey_k"}


def test_a_range_that_cuts_the_posterior_off_is_named():
    data, box = exact("ab1")["data"], np.array([[0, 1], [0, 1.5]])
    box[0, 1] = exact("ab1")["survey_intervals"][0].mean()
    cut = {"survey_intervals": model.survey_intervals(data, box), "survey_k": None}
    assert marked(survey_prior=box, **cut).tasks[1].mistake == "range_too_narrow"


def test_computed_numbers_pass_in_a_messy_notebook(grade):
    code = answer("own_survey", ("student_id", "me"))
    report = grade(notebook(starter("own_survey"), "print(undefined)", code, "survey_k = ..."))
    assert (report.score, report.student_id, report.review) == (10, "synthetic-1", [])


def test_slow_code_is_not_run_for_a_number_that_is_typed_in(grade):
    slow = "def chain():\n    while True: pass\nsurvey_k = chain()\n"
    assert grade(slow + typed()).score == 10


def test_a_result_that_cannot_be_worked_out_again_goes_to_a_person(grade):
    report = grade(typed(survey_k="z_flat / z_curved"))
    assert (lost(report), "NameError" in feedback(report, "survey_k")) == (
        {"survey_k": "failed"},
        True,
    )
    assert report.review == ["survey_k: the code that works it out fails here"]


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"survey_intervals": "(0.2, 0.4)"}, "must be 2 pairs of numbers"),
        ({"survey_intervals": "((0.4, 0.2), (0.5, 0.6))"}, "smaller end"),
        ({"survey_k": "0"}, "above 0"),
        ({"survey_aics": "np.nan, 3"}, "no nan"),
        ({"survey_verdict": "'closed'"}, "'flat' or 'curved'"),
    ],
)
def test_a_self_check_finds_the_wrong_form(grade, change, said):
    report = grade(typed(whose="ab2", **change), self_check=True)
    (task,) = (task for task in report.tasks if task.needs_work)
    assert (task.name in change, said in task.feedback) == (True, True)


def test_a_result_is_checked_live_by_its_name():
    namespace = {}
    exec(typed(survey_k="1e9") + "\nresult = bayesgrade.check('survey_k')", namespace)
    exec("other = bayesgrade.check(survey_aics)", namespace)
    assert (namespace["result"].status, namespace["other"].status) == ("failed", "passed")


def test_with_no_id_there_is_no_mark_and_a_clear_message(grade):
    report = grade(typed(None, whose="ab1"))
    assert (report.status, report.score) == ("unreadable", None)
    assert "There is no id" in report.notes[0]
    assert grade(starter("own_survey")).is_blank


@pytest.mark.slow
def test_a_figure_that_was_not_saved_is_drawn_for_the_marker(grade):
    figure, words = grade(edited(typed(), ("# Draw your figure here.", FIGURE))).answers
    assert (len(figure.pictures), "plt.plot" in figure.text, words.whole) == (1, True, "")
    undrawn = grade(edited(typed(), ("# Draw your figure here.", "plt.plot(undefined)")))
    assert any("Your figure has no picture" in note for note in undrawn.notes)


@pytest.mark.slow
def test_two_students_with_one_id_go_to_a_person(tmp_path):
    works = {"a": typed(), "b": typed("AB1"), "c": typed("ab2"), "d": typed("example")}
    source = write(tmp_path / "class", {f"{name}/work.py": work for name, work in works.items()})

    def finals(*options):
        main(["grade", str(source), f"--out={tmp_path / 'out'}", "--jobs=1", *options])
        rows = csv.DictReader((tmp_path / "out/grades.csv").read_text().splitlines())
        return [(row["final"], row["review"].rpartition("used by ")[2]) for row in rows]

    assert finals() == [("", "b"), ("", "a"), ("10", ""), ("", "the worked solution")]
    write(tmp_path, {"groups.csv": "student,group\na,one\nb,one\n"})
    assert finals(f"--groups={tmp_path / 'groups.csv'}")[:2] == [("10", "")] * 2
