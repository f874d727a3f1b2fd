"""Classmates' right functions, which the search borrows from if one edit is not enough."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable

from bayesgrade.course import Exercise

MOST_FOR_A_TASK, LONGEST = 300, 3000
FUNCTION = re.compile(r"^def (\w+)\(.*\n(?:(?:[ \t#)].*)?\n)*", re.M)


def right_functions(
    exercise: Exercise, works: Iterable[tuple[Collection[str], str]]
) -> dict[str, list[str]]:
    """By task. Each of the `works` has the tasks that one student got right, and their code."""
    found: dict[str, dict[str, None]] = defaultdict(dict)
    for right, code in works:
        functions = {each[1]: each[0].rstrip() for each in FUNCTION.finditer(f"{code}\n")}
        for task in (task for task in exercise.tasks if task.name in right):
            for name in functions.keys() & getattr(task, "functions", [task.name]):
                if len(found[task.name]) < MOST_FOR_A_TASK and len(functions[name]) < LONGEST:
                    found[task.name][functions[name]] = None
    return {task: sorted(sources) for task, sources in found.items()}
