"""Opening a results folder that an earlier version wrote, which has no `last-run.json`."""

import json
import re
import zipfile
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from html import unescape
from pathlib import Path
from typing import Any

from bayesgrade.batch import changes, comparing
from bayesgrade.batch.assignments import exercises_of
from bayesgrade.batch.decisions import UNSURE, Ledger
from bayesgrade.batch.gradings import Archive, Grading
from bayesgrade.batch.manual import MANUAL
from bayesgrade.batch.options import Options
from bayesgrade.batch.owned import SUPERSEDED, write_whole
from bayesgrade.batch.records import keep
from bayesgrade.batch.results import GRADEBOOK, RECORDS, SEEDS, UPLOAD, WRITTEN, ResultsFolder
from bayesgrade.batch.seeds import Seeds
from bayesgrade.batch.term import UNKNOWN_FILES, Figures, Listed, Person, StoredWork, Term
from bayesgrade.core.errors import UsageError
from bayesgrade.core.report import Report, round_points
from bayesgrade.course.course import digest_of
from bayesgrade.feedback import html
from bayesgrade.formats.spreadsheet import as_text, number, read_table
from bayesgrade.integrations import moodle
from bayesgrade.integrations.gradebook import Arrival, Gradebook
from bayesgrade.integrations.systems import read_gradebook
from bayesgrade.marks.scheme import Scheme, schemes
from bayesgrade.marks.student import Student
from bayesgrade.marks.tables import GRADES
from bayesgrade.marks.work import Scores, Upload

STAMP = ".graded"
"""Earlier versions kept this in each student's folder, with digests of what was graded."""
SEED = re.compile(rb'("seed":\s*)\d+')
CARD = re.compile(r'<h3><a href="\./([^"]*)\.html">.*?</h3>(.*?)</section>', re.S)


def earlier_term(results: ResultsFolder, archive: Archive, options: Options) -> Term:
    """Rebuilds the term from what the folder's pages show. It is empty for a new folder."""
    rows, reports = _grades(results.root / GRADES), defaultdict(list)
    for path, report in results.students_reports():
        if report.fingerprint:
            reports[path.parent.name].append(replace(report, mark=None))
    if rows and not options.has_policy:
        usual = schemes(options.policy)
        has_other_points = (_has_other_points(r, usual) for own in reports.values() for r in own)
        if any(map(_had_a_policy, rows)) or any(has_other_points):
            raise UsageError(
                f"{results.root} seems to have been marked with a policy, which an earlier version "
                "did not remember. Give it once more with --policy. To have no policy now, give "
                "an empty file."
            )
    gradings = {key: _archived(results, archive, key, own) for key, own in reports.items()}
    _keep_the_seed(results, [*gradings.values()])
    if reports and not options.time_factor:
        options.time_factor = max(r.time_factor for own in reports.values() for r in own)

    term, ledger = Term(), Ledger(results)
    keys = {as_text(path.name): path.name for path in results.root.iterdir() if path.is_dir()}
    listed = [(keys.get(row["student"], row["student"]), row) for row in rows]
    assignment = exercises_of([r for key in dict(listed) for r in reports[key]])
    gradebook, groups = None, options.lms_files(options.assignment(assignment))[1]
    with suppress(OSError, UsageError):
        gradebook = read_gradebook(results.root / GRADEBOOK)  # Moodle's times are in this too
    for student in _students(results.root, dict(listed), ledger, gradebook):
        term.add(student)
    for key, row in listed:
        person, exercise = term.people[key], row["exercise"]
        person.take_part_in(assignment)
        for report in (r for r in reports[key] if r.exercise == exercise):
            days = number(row.get("days_late", "")) or 0
            arrival = gradebook.arrival(person.student) if gradebook else Arrival()
            if days and person.student.lms == "canvas":
                arrival = replace(arrival, is_flagged_late=True)
            elif days and person.student.lms and not arrival.time:
                arrival = replace(arrival, is_time_unknown=True, days_late=days)
            grading, group = gradings[key], groups.get(person.student.id or key, "")
            person.work[exercise] = StoredWork(
                grading.work, Scores.of(report), grading.name, "", assignment, arrival, group
            )
    comparing.flag_shared_ids(term, archive)
    term.finish_showing()
    cards = _cards(results.root / WRITTEN)
    for key, row in listed:
        _note_what_was_shown(term.people[key], row, cards, archive, ledger)
    return term


def remove_secrets(results: ResultsFolder) -> None:
    """Take the seeds out of the reports in students' folders, including those set aside."""
    root, files = results.root, results.files
    for student in {name.partition("/")[0] for name in files.names() if "/" in name}:
        own = [p for p in (root / student).glob("*.json") if files.is_ours(f"{student}/{p.name}")]
        for path in [*own, *(root / student / SUPERSEDED).glob("*.json")]:
            name, content = path.relative_to(root).as_posix(), path.read_bytes()
            if SEED.search(content):
                keep(root / RECORDS / "earlier-reports" / digest_of([content]) / name, content)
                cleaned = SEED.sub(rb"\1null", content)
                if files.is_intact(name):
                    files.write(name, cleaned)
                else:
                    write_whole(path, cleaned)
        (root / student / STAMP).unlink(missing_ok=True)


def _grades(path: Path) -> list[dict[str, str]]:
    wanted = {"student", "exercise", "score", "final"}
    table = read_table(path, lambda row, _: wanted <= {*row}) if path.exists() else None
    rows = (dict(zip(table.header, r, strict=False)) for r in table.rows.values()) if table else ()
    return [row for row in rows if wanted <= row.keys()]


def _had_a_policy(row: dict[str, str]) -> bool:
    has_written = number(row.get("final_max", "")) != number(row.get("max_score", ""))
    return has_written or bool(number(row.get("days_late", "")))


def _has_other_points(report: Report, usual: dict[str, Scheme]) -> bool:
    """Whether its tasks have other points, or other credit, than they would with no policy."""
    scheme, scores = usual.get(report.exercise), Scores.of(report)
    if not scheme or scores.tasks.keys() != scheme.tasks.keys():
        return False
    score = round_points(sum(scheme.earned(scores).values()))
    return (report.score, report.max_score) != (score, scheme.max_score)


def _archived(results: ResultsFolder, archive: Archive, key: str, reports: list[Report]) -> Grading:
    grading = Grading(reports, UNKNOWN_FILES)
    with suppress(OSError, ValueError, KeyError, TypeError):
        done: dict[str, Any] = json.loads((results.root / key / STAMP).read_bytes())
        if {report.exercise for report in reports} == {*done["exercises"]}:
            grading = Grading(reports, *(done["stamp"][n] for n in ("work", "tasks", "checks")))
    return archive.add(key, grading)


def _keep_the_seed(results: ResultsFolder, gradings: list[Grading]) -> None:
    """Keeps the one seed that 0.1.0 used, if staff chose it. Its default of 0 is no secret."""
    seeds = Seeds.read(results)
    fixed = seeds.fixed
    if not (results.root / SEEDS).exists():
        fixed = next((r.seed for g in gradings for r in g.reports if _is_from_0_1_0(r)), None)
    if (fixed or None) != seeds.fixed:
        replace(seeds, fixed=fixed or None).save(results)


def _is_from_0_1_0(report: Report) -> bool:
    """That version's fingerprints were longer than later ones."""
    return len(report.fingerprint or "") == 64


def _students(
    out: Path, keys: Collection[str], ledger: Ledger, gradebook: Gradebook | None
) -> Iterator[Student]:
    """Tells students' LMS and id from folders such as `ann_101`, and from `decisions.json`."""
    split = {key: key.rpartition("_")[::2] for key in keys}
    counts, noted = Counter(person for _, person in split.values()), ledger.students()
    from_lms = {
        key: (name, person)
        for key, (name, person) in split.items()
        if name and (person.isdigit() or name == "anon")
        if counts[person] == 1 and as_text(key) not in noted
    }
    # Canvas writes names in small letters, with no spaces.
    is_moodle = any(name != name.lower() or " " in name for name, _ in from_lms.values())
    is_moodle = gradebook.lms == "moodle" if gradebook else is_moodle
    with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(out / UPLOAD) as upload:
        is_moodle = any(map(moodle.NAME.fullmatch, upload.namelist()))
    for key in keys:
        name, person = from_lms.get(key, (key, ""))
        yield Student(key, name, "" if not person else "moodle" if is_moodle else "canvas", person)


def _cards(path: Path) -> dict[str, list[str]]:
    """By the link to a student's feedback, each answer that the page shows, as HTML."""
    cards = defaultdict(list)
    text = path.read_text("utf-8", errors="replace") if path.exists() else ""
    for link, answer in CARD.findall(text):
        cards[link].append(answer)
    return cards


def _note_what_was_shown(
    person: Person,
    row: dict[str, str],
    cards: dict[str, list[str]],
    archive: Archive,
    ledger: Ledger,
) -> None:
    """Records the work that the pages showed, which after a stopped run may not be the latest."""
    exercise, work = row["exercise"], person.work.get(row["exercise"])
    figures = Figures(*(_points(row, name) for name in ("score", "final", "so_far", "final_max")))
    if "so_far" not in row:
        figures = figures._replace(so_far=figures.final)
    grounds = {changes.WORK: work.key if work else ""}
    if typed := ledger.typed((person.ledger_key, exercise)):
        grounds[MANUAL] = changes.digest(typed)
    if work:
        report = archive.get(work.grading).report(exercise)
        link = f"{html.url_segment(person.student.key)}/{exercise}"
        if report.score != figures.score or not _shows(cards.get(link), report):
            person.shown[exercise].append(Upload(UNSURE, "earlier work", None))
            grounds[changes.WORK] = UNSURE
        else:
            grounds |= changes.grounds_in(report)
    person.marks[exercise] = Listed(figures, grounds)


def _shows(cards: list[str] | None, report: Report) -> bool:
    if not cards or not report.tasks:
        return True
    if _is_from_0_1_0(report):  # which showed the answer as it was typed
        typed = re.search(r'<p class="typed">(.*)</p>', cards[0], re.S)
        return unescape(typed[1] if typed else "").split() == report.written.split()
    pairs = zip(cards, report.answers, strict=False)
    return all(_words(card) == _words(html.render_answer(answer)) for card, answer in pairs)


def _words(page: str) -> list[str]:
    return re.sub(r"<(?!img)[^>]*>", " ", page).split()


def _points(row: dict[str, str], column: str) -> float | None:
    return None if (points := number(row.get(column, ""))) is None else round_points(points)
