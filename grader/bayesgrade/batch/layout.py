"""Finding the level of a download at which the students' folders and files lie."""

from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path

from bayesgrade.batch.crowds import DEEPEST, SECTION, Crowds, work_in
from bayesgrade.core.errors import UsageError
from bayesgrade.integrations.download import DownloadItem, items_in, some_of
from bayesgrade.integrations.systems import claimed


def students_items(
    source: Path, skip: Path | None, exercises: Collection[str], say: Callable[[str], None]
) -> dict[DownloadItem, str]:
    """Each item at the students' level, with its section. It refuses a layout that is unclear."""
    items, crowds = items_in(source, skip), Crowds(exercises)
    if source.is_file() and [(i.name, i.is_folder) for i in items] == [(source.stem, True)]:
        items = items[0].children
    found = dict(_descend(items, crowds, say, "", 0))
    work = work_in([*found])
    if any(claimed(work)):
        return found
    if len(work) == 1 and work[0].is_zip and work[0].parts and work[0].parts[0].entry:
        raise UsageError(
            f"{source} holds only another zip, {work[0].name}, which may be a whole class's. "
            "Unpack it, and give the folder."
        )
    if crowds.are_one_students(work):
        raise UsageError(
            f"{source} seems to be one student's work, as it holds "
            f"{some_of(item.name for item in work)}. Give a folder with a subfolder for each "
            "student, named after them. To grade one student's work, use bayesgrade check."
        )
    return found


def _descend(
    items: Sequence[DownloadItem],
    crowds: Crowds,
    say: Callable[[str], None],
    section: str,
    depth: int,
) -> Iterator[tuple[DownloadItem, str]]:
    if depth > DEEPEST or not (outer := _outer(items, crowds)):
        yield from ((item, section) for item in items)
        return
    for item in items:
        if item not in outer:
            say(f"Skipping {item.name}: it holds no notebook, script or zip.")
            continue
        is_one_of_several = len(outer) > 1 and crowds.who(item)
        is_section = item.is_folder and (SECTION.fullmatch(item.name) or is_one_of_several)
        yield from _descend(
            item.children, crowds, say, item.name if is_section else section, depth + 1
        )


def _outer(items: Sequence[DownloadItem], crowds: Crowds) -> list[DownloadItem]:
    """The items that have the students inside them. It is empty if these are the students."""
    from_lms = {item for _, own in claimed(items) for item in own}
    others = [item for item in items if item not in from_lms]
    work = [item for item in others if work_in([item]) or any(claimed(item.children))]
    several = [item for item in work if crowds.is_crowd(item)]
    rest = [item for item in work if item not in several and not crowds.is_wrapper(item)]
    if not (rest or from_lms):
        return work
    if several:
        inside, beside = several[0].children, [*rest, *from_lms]
        raise UsageError(
            f"{several[0].name} seems to hold several students' work "
            f"({some_of(item.name for item in inside)}), but beside it there is also "
            f"{some_of(item.name for item in beside)}. Put every student's folder at one level, "
            "or give the folder that holds them. If it is one student's, leave one version in it."
        )
    if not from_lms and all(map(crowds.suspects, rest)):
        raise UsageError(
            f"{rest[0].name} holds {some_of(item.name for item in crowds.suspects(rest[0]))}, "
            "which could be several students' work, or one student's. If several, give the folder "
            "that holds them. If one, leave only the version that counts, at the top of their "
            "folder."
        )
    return []
