"""The LMSs that are known, and which of them a download or a gradebook comes from."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from bayesgrade.core.errors import UsageError
from bayesgrade.formats.spreadsheet import read_table
from bayesgrade.integrations.blackboard import Blackboard
from bayesgrade.integrations.brightspace import Brightspace
from bayesgrade.integrations.canvas import Canvas
from bayesgrade.integrations.download import DownloadItem
from bayesgrade.integrations.gradebook import Gradebook
from bayesgrade.integrations.lms import Lms
from bayesgrade.integrations.moodle import Moodle

# Moodle is last, because its worksheet has no fixed headings, and so others could pass for it.
SYSTEMS = {lms.gradebook.lms: lms for lms in (Canvas(), Blackboard(), Brightspace(), Moodle())}


def system(name: str) -> Lms:
    """The LMS that a student or a gradebook names as its `lms`."""
    return next((lms for known, lms in SYSTEMS.items() if known == name), Lms())


def claimed(items: Sequence[DownloadItem]) -> Iterator[tuple[Lms, list[DownloadItem]]]:
    """Each LMS with its items. A name that fits two goes to the one that more names fit."""

    def merit(lms: Lms) -> tuple[int, bool]:
        return len(lms.claims(items)), lms.has_distinctive_names

    for lms in sorted(SYSTEMS.values(), key=merit, reverse=True):
        if own := lms.claims(items):
            yield lms, own
            taken = {*own}
            items = [item for item in items if item not in taken]


def read_gradebook(path: Path, groups: Mapping[str, str] | None = None) -> Gradebook:
    kinds = [lms.gradebook for lms in SYSTEMS.values()]
    for kind in kinds:
        if table := read_table(path, kind.is_header):
            return kind(path, table, groups or {})
    raise UsageError(f"{path} is neither {'; nor '.join(kind.description for kind in kinds)}.")
