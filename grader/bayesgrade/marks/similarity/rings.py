"""Finding rings: sets of students who all have one piece of work, or most of it."""

from collections import Counter, defaultdict
from collections.abc import Sequence

MOST_OF_IT = 2 / 3


def rings_among(phrases: Sequence[frozenset[int]], shortest: int) -> list[list[int]]:
    """Sets of three or more, in which each has most of the phrases of the first.

    A student is a place in `phrases`. Work with fewer than the `shortest` number is in no ring.
    """
    counts = Counter(key for own in phrases for key in own)
    found: dict[int, list[int]] = {}
    firsts_with: dict[int, list[int]] = defaultdict(list)
    for student, own in sorted(enumerate(phrases), key=lambda item: len(item[1])):
        if len(own) < shortest:
            continue
        possible = sorted({first for key in own for first in firsts_with[key]})
        shares = {first: len(own & phrases[first]) / len(phrases[first]) for first in possible}
        if shares and max(shares.values()) >= MOST_OF_IT:
            found[max(shares, key=shares.__getitem__)].append(student)
            continue
        found[student] = [student]
        # Whoever has most of its phrases has one of these, so only they need to be looked up.
        rarest = sorted(own, key=counts.__getitem__)[: int((1 - MOST_OF_IT) * len(own)) + 1]
        for key in rarest:
            firsts_with[key].append(student)
    return [ring for ring in found.values() if len(ring) > 2]
