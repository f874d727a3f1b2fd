"""`seeds.json`: the secret seeds that a results folder's work is graded with."""

import json
from dataclasses import dataclass, field
from typing import Self

from bayesgrade.batch.records import read_record
from bayesgrade.batch.results import SEEDS, ResultsFolder


@dataclass
class Seeds:
    fixed: int | None
    """The seed that `--seed` gave for all work, if any."""
    by_work: dict[str, int]
    """Each seed, by the digest of a student's files."""
    by_student: dict[str, dict[str, int | None]] = field(default_factory=dict)
    """Each seed, by student and then exercise. This is only for staff who repeat a grading."""

    @classmethod
    def read(cls, results: ResultsFolder) -> Self:
        path = results.root / SEEDS
        return read_record(path, cls) if path.exists() else cls(None, {})

    def choose(self, digest: str, earlier: int | None, fresh: int) -> int:
        """Work keeps its `earlier` seed, and new work gets the run's `fresh` one.

        All new work shares one seed, so that the right answers are worked out only once. The seed
        is new, so feedback that has already gone out says nothing about those answers.
        """
        return self.by_work.setdefault(digest, fresh) if earlier is None else earlier

    def save(self, results: ResultsFolder) -> None:
        results.files.write(SEEDS, json.dumps(vars(self), indent=1))
