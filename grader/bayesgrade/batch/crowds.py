"""Telling a folder that holds several students' work from one student's own folder.

There are two kinds of evidence. Students' folders have names that say who, while one student's
subfolders have names such as `src` or `old`. And a class answers one exercise many times over.
"""

import re
from collections.abc import Collection, Sequence
from functools import cache
from itertools import combinations
from pathlib import PurePosixPath

from bayesgrade.formats.spreadsheet import plain
from bayesgrade.integrations.download import DownloadItem, is_work
from bayesgrade.integrations.systems import claimed
from bayesgrade.submission.reading import read_submission

DEEPEST = 8
MOST_COMPARED = 20
ASSIGNMENTS = "assignment|exercise|ex|homework|hw|lab|problem|project|ps|pset|set|sheet|week"
ABOUT_WORK = (
    f"{ASSIGNMENTS}|answer|archive|attachment|attempt|backup|bak|code|copy|data|doc|draft|example|"
    "feedback|figure|file|final|first|handout|helper|last|latest|lib|new|notebook|of|old|original|"
    "part|plot|previous|q|question|resubmission|revised|script|second|solution|source|src|"
    "submission|task|test|third|tool|try|untitled|util|v|version|work"
)
"""Words that say what a folder or file holds, and not whose it is."""
MARKS_OF_A_COPY = r"\(\w\)|\d{4}-\d\d-\d\d[\d\W_]*"
SECTION = re.compile(r"section(?![a-z]).*", re.I)
FOR_MANY = re.compile(rf"{SECTION.pattern}|.*(submissions|submitted|students)", re.I)
MAYBE_FOR_MANY = re.compile(
    rf"(class|course|download|export|{ASSIGNMENTS})s?([\W_]+\w|[\W_\d]*)", re.I
)
MAYBE_A_GROUP = re.compile(r"(lab|project|test)[\W_]*\d+", re.I)
LIKE_AN_ID = re.compile(r"student|\d{3}|^s\d|[^\W\d]{3}\d")
FUNCTION = re.compile(rb"def (?!main\b|__)(\w+) ?\(")


class Crowds:
    def __init__(self, exercises: Collection[str]) -> None:
        names = (re.sub(r"[\W_]+", r"[\\W_]*", name) for name in sorted(exercises, reverse=True))
        words = "|".join([*names, ABOUT_WORK])
        numbered = rf"(?<![^\W\d_])({words})s?(?![^\W\d_])([\W_]*\d{{1,2}}(?!\d))?"
        self._not_who = re.compile(f"{MARKS_OF_A_COPY}|{numbered}", re.I)
        self._exercises = {*map(plain, exercises)}
        self._code = cache(_code_in)

    def who(self, item: DownloadItem) -> str:
        """What is left of the item's name without the words that are about work."""
        return plain(self._not_who.sub("", item.name if item.is_folder else _stem(item.name)))

    def is_crowd(self, item: DownloadItem, depth: int = 0) -> bool:
        """Whether it plainly holds several students' work."""
        inside = work_in(item.children)
        if depth > DEEPEST or any(child.name == "__init__.py" for child in inside):
            return False
        downloads = (lms.attempts(own, ()) for lms, own in claimed(item.children) if own[1:])
        if any(len({student.key for student in found}) > 1 for found in downloads):
            return True
        if any(map(_is_code, inside)):
            return self._is_named_for_many(item) and len(self._alike(inside)) > 1
        if deeper := [child for child in inside if self.is_crowd(child, depth + 1)]:
            return all(child in deeper or self.is_wrapper(child) for child in inside)
        alike = self._alike(inside)
        if FOR_MANY.fullmatch(item.name):
            return bool(alike)
        is_a_students = self._has_id(item) and not all(map(self._has_id, alike))
        return self._are_people(alike) and not is_a_students

    def is_wrapper(self, item: DownloadItem) -> bool:
        """Whether it is made like a class's folder, though it may hold only one student's work."""
        if any(lms.has_distinctive_names or own[1:] for lms, own in claimed(item.children)):
            return True
        inside = work_in(item.children)
        if not self._is_named_for_many(item) or any(map(_is_code, inside)):
            return False
        return any(self.who(child) or self._is_named_for_many(child) for child in inside)

    def suspects(self, item: DownloadItem, depth: int = 0) -> list[DownloadItem]:
        """The things in it that could each be a student's, if there is a reason to think so."""
        inside = work_in(item.children)
        if any(map(_is_code, inside)):
            kinds = ([c for c in inside if c.is_folder == is_folder] for is_folder in (True, False))
            return next(filter(self._are_people, map(self._alike, kinds)), [])
        named = self._named(inside)
        if named[1:] and (self._alike(named) or self._are_people(named)):
            return named
        if named[1:] and not all(any(self._code(each).values()) for each in named):
            return named  # they have no functions to compare
        deeper = (self.suspects(child, depth + 1) for child in inside if depth < DEEPEST)
        return next(filter(None, deeper), [])

    def are_one_students(self, items: Sequence[DownloadItem]) -> bool:
        """Whether these are parts or versions of one student's work, since none says whose."""
        if len(items) < 2 or any(map(self.who, items)) or not any(i.is_folder for i in items):
            return False
        are_numbered = all(MAYBE_A_GROUP.fullmatch(item.name) for item in items)
        pairs = combinations(items[:MOST_COMPARED], 2)
        return not (are_numbered and any(_are_alike(*map(self._code, pair)) for pair in pairs))

    def _is_named_for_many(self, item: DownloadItem) -> bool:
        name = item.name if item.is_folder else _stem(item.name)
        is_exercise = plain(name) in self._exercises
        return is_exercise or bool(FOR_MANY.fullmatch(name) or MAYBE_FOR_MANY.fullmatch(name))

    def _named(self, items: Sequence[DownloadItem]) -> list[DownloadItem]:
        """One item for each person who could be named."""
        return [*{who: item for item in items if (who := self.who(item))}.values()]

    def _are_people(self, named: Sequence[DownloadItem]) -> bool:
        return len(named) > 2 or (len(named) == 2 and all(map(self._has_id, named)))

    def _has_id(self, item: DownloadItem) -> bool:
        """Whether its name has an id, or has a comma as in "One, Student"."""
        return bool(LIKE_AN_ID.search(self.who(item))) or "," in item.name

    def _alike(self, items: Sequence[DownloadItem]) -> list[DownloadItem]:
        """The named items that answer the same exercise as another of them."""
        named = self._named(items)[:MOST_COMPARED]
        pairs = (p for p in combinations(named, 2) if _are_alike(*map(self._code, p)))
        return [*dict.fromkeys(item for pair in pairs for item in pair)]


def work_in(items: Sequence[DownloadItem]) -> list[DownloadItem]:
    """The items that are code or archives, or are folders with some inside."""

    def has_work(item: DownloadItem, depth: int) -> bool:
        if not item.is_folder:
            return is_work(item.name)
        return depth > DEEPEST or any(has_work(child, depth + 1) for child in item.children)

    return [item for item in items if has_work(item, 0)]


def _is_code(item: DownloadItem) -> bool:
    return not (item.is_folder or item.is_zip)


def _stem(name: str) -> str:
    return PurePosixPath(name).stem


def _code_in(item: DownloadItem) -> dict[str, set[bytes]]:
    """By each file's own name, the functions that it defines."""
    code = read_submission(item.named(item.name)).without_automatic_files().code
    found = {PurePosixPath(name).name: {*FUNCTION.findall(code[name])} for name in code}
    return {name: found[name] for name in found if name != "__init__.py"}


def _are_alike(ours: dict[str, set[bytes]], theirs: dict[str, set[bytes]]) -> bool:
    """Whether two files share most of their functions, or, if they have none, their name.

    One shared function is not enough, since students paste those into later exercises.
    """
    return any(
        (a == b or len(a & b) >= max(2, min(len(a), len(b)) / 2)) if a and b else name == other
        for name, a in ours.items()
        for other, b in theirs.items()
    )
