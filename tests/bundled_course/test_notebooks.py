"""The notebooks. One runs in a real kernel, and the figures of all are drawn in this process."""

import re

import matplotlib.pyplot as plt
import nbclient
import nbformat
import numpy as np
import pytest

from bayesgrade import figures
from bayesgrade.cli import main
from bayesgrade.publish import notebooks
from bayesgrade.publish.filling import filled
from bayesgrade.publish.solutions import worked
from work import COURSE, ROOT, WITH_FUNCTIONS, lost, starter

each_exercise = pytest.mark.parametrize("name", WITH_FUNCTIONS)


def outputs(notebook, marker):
    """What each cell that holds this text showed."""
    cells = [c for c in notebook.cells if c.cell_type == "code" and marker in c.source]
    assert cells
    return [cell.outputs for cell in cells]


@each_exercise
def test_a_notebook_has_goals_checks_and_a_question(name):
    cells = notebooks.starter(COURSE, COURSE.exercises[name]).cells
    assert "able to" in cells[0].source
    assert [cell.metadata.get("tags") for cell in cells[-2:]] == [["question"], ["answer"]]
    sources = [cell.source for cell in cells]
    for task in COURSE.exercises[name].functions():
        (place,) = [i for i, source in enumerate(sources) if source.startswith(f"def {task.name}(")]
        assert sources[place + 1] == f"bayesgrade.check({task.name})"


@pytest.mark.slow
def test_an_untouched_notebook_runs_and_says_what_is_missing(grade):
    notebook = nbclient.execute(notebooks.starter(COURSE, COURSE.exercises["bayes"]), cwd=ROOT)
    for (shown,) in outputs(notebook, "bayesgrade.check("):
        assert "not attempted" in shown.data["text/html"]
    for shown in outputs(notebook, "@figure"):
        is_drawn = any("image/png" in output.get("data", {}) for output in shown)
        assert is_drawn or re.match(r"This figure needs `\w+`", shown[0].text)
    assert set(lost(grade(nbformat.writes(notebook))).values()) == {"not_attempted"}


@pytest.mark.slow
def test_a_worked_notebook_runs_and_gets_full_marks(grade, tmp_path):
    name = "bayes"
    assert main(["solutions", str(tmp_path), "--exercise", name]) == 0
    notebook = nbformat.read(tmp_path / f"{name}.ipynb", 4)
    for (shown,) in outputs(notebook, "bayesgrade.check("):
        assert ": passed" in shown.data["text/plain"]
    for shown in outputs(notebook, "@figure"):
        assert shown
        assert not [o for o in shown if o.get("name") == "stderr" or "needs" in o.get("text", "")]
    assert "data:image/png" in (tmp_path / f"{name}.html").read_text(encoding="utf-8")

    report = grade((tmp_path / f"{name}.ipynb").read_bytes())
    assert (report.exercise, report.score, report.notes) == (name, 10, [])


@pytest.fixture
def run_figures(monkeypatch, capsys):
    """Runs a notebook without its self-checks. For each figure it gives what was printed, and the
    axes that were drawn."""
    monkeypatch.chdir(ROOT)
    drawn = []
    monkeypatch.setattr(plt, "show", lambda: drawn.extend(plt.gcf().axes))
    # Timing a call takes a tenth of a second. It has tests of its own.
    monkeypatch.setattr(figures, "require_speed", lambda call, times: call())

    def run(notebook, *edit):
        names, shown = {}, {}
        for cell in notebook.cells:
            if cell.cell_type == "code" and not cell.source.startswith("bayesgrade.check("):
                exec(cell.source.replace(*edit) if edit else cell.source, names)
                printed = capsys.readouterr().out
                if figure := re.search(r"@figure\ndef (\w+)", cell.source):
                    shown[figure[1]] = printed, drawn.copy()
                drawn.clear()
        assert shown
        return shown

    return run


@each_exercise
@pytest.mark.slow
def test_an_untouched_figure_is_drawn_or_says_what_it_needs(name, run_figures):
    for printed, axes in run_figures(notebooks.starter(COURSE, COURSE.exercises[name])).values():
        assert axes or re.match(r"This figure needs `\w+`", printed)


@each_exercise
@pytest.mark.slow
def test_the_model_answers_draw_every_figure(name, run_figures):
    for printed, axes in run_figures(filled(COURSE, COURSE.exercises[name])).values():
        assert "This figure" not in printed
        assert printed or axes
        for figure in {ax.figure for ax in axes}:
            figure.draw_without_rendering()  # this raises if a label's TeX is wrong


@pytest.mark.slow
def test_the_plot_of_k_leaves_out_the_universes_with_no_big_bang(run_figures):
    shown = run_figures(filled(COURSE, COURSE.exercises["model_selection"]))
    _, (ax,) = shown["bayes_factor_against_prior"]
    at_3 = [curve.get_ydata()[-1] for curve in ax.lines[:2]]
    assert at_3 == pytest.approx([7.75, 11.8], rel=0.02)


def test_the_text_explains_its_terms_and_where_it_leaves_the_lecture():
    assert "the total density at which space is exactly flat" in starter("supernova_grid")
    assert "This differs from the lecture, which writes $K =" in starter("model_selection")
    assert "The lecture introduces the AIC as an approximation" in starter("model_selection")


@pytest.mark.parametrize("name", ["bayes", "own_survey"])
def test_a_worked_solution_answers_the_written_questions(name):
    exercise = COURSE.exercises[name]
    text = "\n".join(cell.source for cell in worked(COURSE, exercise).cells)
    assert re.findall(r"Your answer here|^# (?:Your|Draw your) .*", text, re.M) == []
    assert [rubric.model.strip() in text for rubric in COURSE.rubrics(exercise)] == [True] * len(
        exercise.starter.questions
    )


def test_a_figure_that_would_take_minutes_is_skipped(capsys):
    @figures.figure
    def slow():
        figures.require_speed(lambda: sum(range(1000)), times=10**9)

    assert "1,000,000,000 calls" in capsys.readouterr().out


def test_a_students_own_error_is_not_hidden():
    def update():
        return misspelt  # noqa: F821

    with pytest.raises(NameError):
        figures.figure(lambda: update())


def test_a_grid_steps_round_points_with_no_answer():
    table = figures.on_grid(lambda x, y: x**0.5 / y, [-1.0, 4.0], [0.0, 2.0])
    assert table.tolist() == [[np.inf, np.inf], [np.inf, 1]]


def test_a_student_can_choose_to_wait_for_a_figure(capsys):
    drawn = []

    def slow():
        figures.require_speed(lambda: sum(range(1000)), times=10**9)
        drawn.append(True)

    figures.figure(slow)
    assert "`@figure(wait=True)`" in capsys.readouterr().out
    figures.figure(wait=True)(slow)
    assert drawn == [True]


@each_exercise
@pytest.mark.parametrize("value", ["None", "np.ones(7)"])
@pytest.mark.slow
def test_a_figure_explains_an_answer_that_it_cannot_draw(name, value, run_figures):
    notebook = notebooks.starter(COURSE, COURSE.exercises[name])
    shown = run_figures(notebook, "raise NotImplementedError", f"return {value}")
    assert any("cannot be drawn with what your functions" in said for said, _ in shown.values())
