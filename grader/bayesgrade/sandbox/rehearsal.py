"""The calls that a quick task's checks make of right work, found once for a whole class.

A child can then be given them all together, which costs much less than a turn for each. They
only predict: a reply is used only for the very call that the checks go on to make.
"""

import pickle
import zlib
from contextlib import nullcontext
from functools import lru_cache, partial

from bayesgrade.checks import exercises
from bayesgrade.engine import run_checks
from bayesgrade.limits import MB
from bayesgrade.task import Task

MOST_BYTES = 2 * MB


def request(name: str, arguments: tuple[object, ...], seed: int, graded: Task, count: int) -> bytes:
    """The `count`th call in the checks of `graded`, with a seed for any random numbers in it."""
    # A NumPy scalar would give nan where the student's own numbers raise an error.
    sent = [float(a) if isinstance(a, float) else a for a in arguments]
    chance = zlib.crc32(f"{seed} {graded.name} {count}".encode())
    return pickle.dumps((name, sent, chance), protocol=5)


@lru_cache(maxsize=64)
def expected_requests(graded: Task, seed: int) -> list[bytes]:
    requests: list[bytes] = []

    def answer(task: Task, *arguments: object) -> object:
        requests.append(request(task.name, arguments, seed, graded, len(requests) + 1))
        return task.right_answer(*arguments)

    if graded.is_quick():
        functions = {t.name: partial(answer, t) for t in exercises()[graded.exercise].functions()}
        run_checks(lambda *_: nullcontext(functions), seed, graded, {})
    return requests if sum(map(len, requests)) <= MOST_BYTES else []
