"""Chains and grids are run as little as they can be, and that never changes a mark."""

from dataclasses import replace

import pytest

from bayesgrade.core.errors import Failure, TooSlow
from bayesgrade.engine import marking
from bayesgrade.submission.work import Work
from work import COURSE, TASKS, answer, feedback, grade_alone, lost

CHI2 = "    model = np.array([distance_modulus(one, om, ol) for one in z])\n"
TABLE = "[[table[om, ol] for ol in ol_grid] for om in om_grid]"


def test_a_right_sampler_runs_five_whole_chains():
    finished = []

    def run_chain(*arguments):
        samples = TASKS["run_chain"].reference()(*arguments)
        finished.append(arguments)
        return samples

    result = grade_alone("run_chain", run_chain)
    assert (result.status, result.feedback, len(finished)) == ("passed", "", 5)


def test_a_diagnosis_does_not_run_a_chain_again():
    asked = []

    def run_chain(target, start, seed):
        asked.append((target, seed))
        return TASKS["run_chain"].stand_in()(target, start, seed) + 0.1

    result = grade_alone("run_chain", run_chain)
    assert (result.status, result.mistake) == ("failed", None)
    assert len(asked) == len(set(asked))


@pytest.mark.slow
def test_a_chain_asks_the_students_own_posterior_about_few_of_its_steps(grade):
    counted = f"    calls.append(1)\n    assert len(calls) < 10_000\n{CHI2}"
    report = grade(answer("supernova_mcmc", (CHI2, counted), ("H0 = 70", "H0, calls = 70, []")))
    assert lost(report) == {}


@pytest.mark.parametrize(
    "edits",
    [
        # It collects its table by the way.
        [
            ("    return np.sum(((mu", "    table[om, ol] = chi2 = np.sum(((mu"),
            ("sigma) ** 2)\n", "sigma) ** 2)\n    return chi2\n"),
            ("    p = np.exp(", f"    chi2 = np.array({TABLE})\n    p = np.exp("),
            ("H0 = 70", "H0, table = 70, {}"),
        ],
        # Its caller expects a NumPy number.
        [("sigma, om, ol) for ol", "sigma, om, ol).item() for ol")],
    ],
    ids=["side effect", "type"],
)
@pytest.mark.slow
def test_right_code_that_a_shortcut_does_not_suit_passes(grade, edits):
    report = grade(answer("supernova_grid", *edits))
    assert ([task.status for task in report.tasks], report.review) == (["passed"] * 3, [])


class WithShortcuts(Work):
    """Every search relies on `log_posterior`, which has a shortcut."""

    def shortcuts(self, task):
        return [TASKS["log_posterior"]] if self.takes_shortcuts and task.is_search else []


def statuses(work, *names):
    exercise = replace(
        COURSE.exercises["supernova_mcmc"], pasted=(), tasks=[TASKS[n] for n in names]
    )
    return [task.status for task in marking.grade(exercise, work, 0, explain=False).tasks]


def test_a_failure_in_the_last_check_of_a_sampler_can_be_confirmed_by_itself():
    def run_chain(target, start, seed):
        if type(target).__name__ == "Interrupting":
            raise Failure("It crashed.")
        return TASKS["run_chain"].stand_in()(target, start, seed)

    assert statuses(WithShortcuts({"run_chain": run_chain}), "run_chain") == ["failed"]


def test_running_out_of_time_without_shortcuts_costs_no_task_that_had_passed():
    class OutOfTime(WithShortcuts):
        def open(self, task, setup):
            if not self.takes_shortcuts:
                raise TooSlow("The time is up.")
            return super().open(task, setup)

    right = TASKS["sample_interval"].reference()
    work = OutOfTime({"sample_interval": right, "run_chain": lambda *_: 0})
    assert statuses(work, "sample_interval", "run_chain") == ["passed", "too_slow"]


@pytest.mark.slow
def test_a_shortcut_does_not_hide_a_posterior_that_spoils_the_chain(grade):
    spoiling = (
        "    omega_m, omega_l = theta\n",
        "    omega_m, omega_l = theta\n    theta *= 1.02\n",
    )
    report = grade(answer("supernova_mcmc", spoiling, style="vectorised"))
    assert lost(report) == {"log_posterior": "failed"}
    assert "in place" in feedback(report, "log_posterior")


@pytest.mark.slow
def test_a_search_that_follow_through_does_not_excuse_gets_its_other_readings(grade):
    text = answer(
        "supernova_grid",
        ("return np.sum(((mu", "return 4 * np.sum(((mu"),
        ("np.exp(-0.5 * ", "np.exp(-0.125 * "),
        ("[0.16, 0.84]", "TAILS"),
        ("H0 = 70", "H0 = 70\nTAILS = [0.01, 0.3]"),
    )
    report = grade(f"{text}\nbayesgrade.check(supernova_intervals)\nTAILS = [0.16, 0.84]\n")
    assert [task.status for task in report.tasks] == ["passed", "failed", "passed"]


@pytest.mark.slow
def test_a_chain_that_is_kept_for_its_seed_fails():
    kept = {}

    def sample_supernovae(z, mu, sigma, seed):
        if seed not in kept:
            kept[seed] = TASKS["sample_supernovae"].reference()(z, mu, sigma, seed)
        return kept[seed]

    assert grade_alone("sample_supernovae", sample_supernovae, explain=False).status == "failed"


@pytest.mark.slow
def test_a_grid_asks_about_few_distances_even_by_way_of_another_function(grade):
    counted = "    calls.append(1)\n    assert len(calls) < 100_000\n    r = quad("
    edits = ("    r = quad(", counted), ("H0 = 70", "H0, calls = 70, []")
    assert lost(grade(answer("supernova_grid", *edits))) == {}


def test_supernovae_that_share_a_redshift_cost_one_distance():
    asked = []
    quick = TASKS["distance_modulus"].shortcut(lambda *given: asked.append(given) or sum(given))
    assert [quick(z, 0.25, 0.5) for z in (1.0, 2.0, 1.0)] == [1.75, 2.75, 1.75]
    assert len(asked) == 2
