"""Whether a mark depends on the seed: the audit's right answers and known mistakes, on many."""

import argparse
import warnings
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from bayesgrade.course import default_course
from bayesgrade.engine import marking
from bayesgrade.publish.audit import silenced
from bayesgrade.submission.work import Work

COURSE = default_course()

ANSWERS = Path(__file__).parents[1] / "reference/right_answers"
SAMPLERS = ("run_chain", "sample_supernovae")


@cache
def right_answers(exercise):
    styles = {"reference": {task.name: task.reference() for task in exercise.functions()}}
    for path in sorted(ANSWERS.rglob(f"{exercise.name}.py")):
        exec(path.read_text(encoding="utf-8"), names := {})
        styles[path.parent.name] = {
            t.name: names[t.name] for t in exercise.functions() if t.name in names
        }
    return styles


def marks(options, seed):
    """For each answer: whether it should pass, and whether it did."""
    warnings.simplefilter("ignore")
    found = {}
    for exercise in (e for e in COURSE.exercises.values() if e.functions()):
        styles = right_answers(exercise)
        for task in exercise.tasks:
            if seed >= (options.sampler_seeds if task.name in SAMPLERS else options.seeds):
                continue
            if options.tasks and task.name not in options.tasks:
                continue
            answers = {
                (style, True): styles["reference"] | functions
                for style, functions in styles.items()
                if task.name in functions
            }
            for mistake in task.mistakes():
                form = mistake.forms[seed % len(mistake.forms)]
                answers[mistake.name, False] = styles["reference"] | {task.name: form}
            alone = replace(exercise, pasted=(), tasks=[task])
            for (name, is_right), functions in answers.items():
                with silenced():
                    report = marking.grade(alone, Work(functions), seed, explain=False)
                found[task.name, name, is_right] = report.score == task.points
    return found


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="*", help="default: all of them")
    parser.add_argument("--seeds", type=int, default=200)
    parser.add_argument("--sampler-seeds", type=int, default=20)
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()

    tried, wrong = Counter(), Counter()
    with ProcessPoolExecutor(options.jobs) as pool:
        seeds = range(max(options.seeds, options.sampler_seeds))
        for seed, found in enumerate(pool.map(partial(marks, options), seeds)):
            for (task, name, is_right), passed in found.items():
                group = "right answers" if is_right else "known mistakes", task in SAMPLERS
                tried[group] += 1
                if passed != is_right:
                    wrong[group] += 1
                    print(
                        f"seed {seed}: {task}, {name}: {'passed' if passed else 'failed'}",
                        flush=True,
                    )
    for (what, is_sampler), count in sorted(tried.items()):
        where = "samplers" if is_sampler else "other tasks"
        print(f"{what}, {where}: {wrong[what, is_sampler]} wrong marks in {count}")
