"""The cases that a check is run on, drawn from the domains of its inputs."""

import hashlib
import itertools
import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from hypothesis import strategies as st

from bayesgrade.authoring import drawing
from bayesgrade.authoring.domains import Domain, Random

MOST_COMBINATIONS = 30
FEW, MANY = 8, 100
"""How many inputs are drawn by default for a costly function, and for a cheap one."""
MOST_ORDINARY = 12


@dataclass(frozen=True, eq=False)
class Case:
    """The inputs for one run of a test, by the names of its parameters."""

    values: dict[str, Any]
    remark: str = ""
    """What is special about it, if it is an extreme."""
    seed: str = ""
    """If it is one of many that were drawn at random, the seed that they came from."""

    @property
    def is_drawn(self) -> bool:
        return bool(self.seed)

    @property
    def size(self) -> int:
        return _size(self.values)


def strategy_for(domains: Mapping[str, Domain[Any]]) -> st.SearchStrategy[dict[str, Any]]:
    return st.fixed_dictionaries({name: domain.strategy() for name, domain in domains.items()})


def for_shrinking(domains: Mapping[str, Domain[Any]]) -> st.SearchStrategy[dict[str, Any]] | None:
    can_shrink = any(domain.shrinkable is not None for domain in domains.values())
    return strategy_for(domains) if can_shrink else None


def drawn_cases(strategy: st.SearchStrategy[dict[str, Any]], count: int, seed: str) -> list[Case]:
    return [Case(values, seed=seed) for values in drawing.draw(strategy, count, seed)]


def explicit_cases(
    domains: Mapping[str, Domain[Any]],
    count: int,
    seed: str,
    *,
    with_changes: bool,
    with_pairs: bool = True,
) -> list[Case]:
    """`count` usual cases, each extreme, and repeats with one argument changed: smallest first.

    Usual cases beyond the first dozen come last, and count as drawn.
    """
    random = Random(list(hashlib.sha256(seed.encode()).digest()))
    usual = _usual(domains, count, random)
    ordinary = max(MOST_ORDINARY, *(len(domain.usual) for domain in domains.values()))
    groups = [[case] for case in usual[:ordinary] + _extreme(domains, random, with_pairs)]
    if with_changes and any(domain.changes for domain in domains.values()):
        groups.append(_repeats(domains, random))
    groups.sort(key=lambda group: group[0].size)
    more = [replace(case, seed=seed) for case in usual[ordinary:]]
    return [case for group in groups for case in group] + more


def _usual(domains: Mapping[str, Domain[Any]], count: int, random: Random) -> list[Case]:
    columns = {}
    for place, (name, domain) in enumerate(domains.items()):
        # Lists of one length must not stay in step.
        order = random.permutation(len(domain.usual)) if place else range(len(domain.usual))
        columns[name] = [domain.usual[order[i % len(order)]](random) for i in range(count)]
    return [Case({name: column[i] for name, column in columns.items()}) for i in range(count)]


def _extreme(domains: Mapping[str, Domain[Any]], random: Random, with_pairs: bool) -> list[Case]:
    """Each extreme among usual values, and then the extremes of different domains together."""

    def case(chosen: Mapping[str, str]) -> Case:
        values = {
            name: (domain.extremes[chosen[name]] if name in chosen else domain.usual[0])(random)
            for name, domain in domains.items()
        }
        return Case(values, "; ".join(w.replace("{}", f"`{n}`") for n, w in chosen.items()))

    kinds = {name: list(domain.extremes) for name, domain in domains.items() if domain.extremes}
    chosen = [{name: words} for name in kinds for words in kinds[name]]
    if with_pairs and len(kinds) > 1:
        lengths = [len(words) for words in kinds.values()]
        if math.prod(lengths) <= MOST_COMBINATIONS:
            rows = list(itertools.product(*kinds.values()))
        else:
            rows = [tuple(w[i % len(w)] for w in kinds.values()) for i in range(max(lengths))]
        chosen += [dict(zip(kinds, row, strict=True)) for row in rows]
    return [case(words) for words in chosen]


def _repeats(domains: Mapping[str, Domain[Any]], random: Random) -> list[Case]:
    """These show up a function that remembers an answer, and overlooks one of its arguments."""
    cases = [Case({name: (d.start or d.usual[0])(random) for name, d in domains.items()})]
    for name, domain in domains.items():
        for argument, change in domain.changes.items():
            values = cases[-1].values | {name: change(cases[-1].values[name], random)}
            changed = argument.replace("{}", name)
            cases.append(Case(values, f"the same as those just before, apart from `{changed}`"))
    return cases


def _size(value: object) -> int:
    if isinstance(value, dict):
        return _size(list(value.values()))
    if isinstance(value, str | bytes | set):
        return len(value)
    if isinstance(value, list | tuple):
        return sum(map(_size, value))
    return int(getattr(value, "size", 1))
