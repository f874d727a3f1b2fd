"""Handing work in to the exercise service, and waiting for its report."""

import getpass
import json
import os
import re
import sys
import time
from contextlib import suppress
from http.client import HTTPException
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.parse import quote, urlsplit
from urllib.request import Request, urlopen

from bayesgrade.core import limits
from bayesgrade.core.errors import Unreadable, UsageError
from bayesgrade.core.places import PACKAGE
from bayesgrade.core.report import Report, printable, read_report
from bayesgrade.course import Course, default_course
from bayesgrade.feedback import html, text
from bayesgrade.formats.zips import zipped
from bayesgrade.loader.outline import outline
from bayesgrade.student.notebook import show
from bayesgrade.submission.choosing import Chooser, File
from bayesgrade.submission.folder import Folder
from bayesgrade.submission.kinds import is_named_as_code
from bayesgrade.submission.reading import read_with_neighbours

LOOPBACK = ("localhost", "127.0.0.1", "::1")
URL_FILE = PACKAGE / "service-url.txt"
"""In a handout that was downloaded from a service."""
OUTAGE_SECONDS = 120


def submit(file: str | Path, exercise: str | None = None, url: str | None = None) -> None:
    """From a notebook: hand in a saved file, and show its report."""
    try:
        report = hand_in(default_course(), Path(file), exercise, url)
    except (UsageError, OSError) as reason:
        print(printable(f"bayesgrade: {reason}"), file=sys.stderr)
    else:
        show(text.render(report).rstrip(), lambda: html.render_cells(report))


def hand_in(course: Course, path: Path, exercise: str | None, url: str | None) -> Report:
    url = _address(url)
    path.stat()  # raises if there is no such file
    folder, own = read_with_neighbours(path)
    exercise = exercise or _recognise(course, path, folder, own)
    name, content = _packed(path, folder, own)
    token = _token(url)

    upload = f"{url}/api/exercises/{quote(exercise, safe='')}/?name={quote(os.fsencode(name))}"
    try:
        attempt = _ask(upload, token, content)
    except ConnectionError as error:
        raise UsageError(f"no receipt came from {url} ({error}). Submit it again.") from None
    page = f"{url}/attempts/{int(attempt['id'])}/"
    print(printable(f"{attempt['receipt']} See {page}"), file=sys.stderr)

    heard = time.monotonic()
    while attempt["report"] is None:
        time.sleep(min(float(attempt.get("retry_after", 1)), 30))
        # The work is stored, so a restart of the service is worth waiting for.
        with suppress(ConnectionError):
            attempt = _ask(f"{url}/api/attempts/{int(attempt['id'])}/?details", token)
            heard = time.monotonic()
        if time.monotonic() - heard > OUTAGE_SECONDS:
            raise UsageError(f"the service stopped answering. It has your work: see {page} later.")
    return read_report(json.dumps(attempt["report"]))


def _address(url: str | None) -> str:
    url = url or os.environ.get("BAYESGRADE_URL")
    if not (url := url or (URL_FILE.read_text(encoding="utf-8") if URL_FILE.exists() else None)):
        raise UsageError("give the service's address with --url, or in BAYESGRADE_URL.")
    with suppress(ValueError):
        parts = urlsplit(url.strip() if "//" in url else f"https://{url.strip()}")
        if parts.scheme == "https" or (parts.scheme == "http" and parts.hostname in LOOPBACK):
            # Any page's address will do. Only the part that names a class is kept.
            in_a_class = re.match(r"/c/[\w-]+", parts.path)
            return f"{parts.scheme}://{parts.netloc}{in_a_class[0] if in_a_class else ''}"
    raise UsageError(f"{url} must start with https://, or your token would travel unprotected.")


def _token(url: str) -> str:
    token = os.environ.get("BAYESGRADE_TOKEN", "")
    if not token and (sys.stdin.isatty() or "ipykernel" in sys.modules):
        with suppress(EOFError, NotImplementedError):  # a notebook may be run with nobody there
            token = getpass.getpass(f"Your token, from {url}/tokens/ : ")
    token = token.strip().strip("'\"")
    if not (token and token.isascii() and token.isprintable()):
        raise UsageError(f"make a token at {url}/tokens/ and put it in BAYESGRADE_TOKEN.")
    return token


def _recognise(course: Course, path: Path, folder: Folder, own: list[str]) -> str:
    """As grading would, but with no guessing, since a wrong guess could use up an attempt."""
    files, reasons = [], list(folder.refused.values())
    for name, content in folder.code.items():
        try:
            files.append(File(name, **outline(name, content, course.argument_counts())))
        except Unreadable as reason:
            reasons.append(str(reason))
    choices = Chooser(files).choose(list(course.exercises.values()), own)
    choices = [c for c in choices if c.is_started] or choices
    found = [exercise.name for c in choices for exercise in (c.exercise, *c.alike)]
    if len(found) > 1:
        raise UsageError(f"{path} has work on {' and '.join(found)}. Choose one with --exercise.")
    if not found:
        unknown = "it defines no function of any exercise that is known here. Give --exercise NAME"
        why = reasons[0] if reasons else unknown
        raise UsageError(f"{path} was not sent: {why}.")
    return found[0]


def _packed(path: Path, folder: Folder, own: list[str]) -> tuple[str, bytes]:
    """The file itself, or else a zip of it and all that it uses."""
    files = folder.files()
    if folder.refused:
        name, reason = next(iter(folder.refused.items()))
        raise UsageError(f"nothing was sent, because {name} cannot be read: {reason}.")
    if list(files) == own == [path.name] and is_named_as_code(path.name):
        name, content = path.name, files[path.name]
    else:
        # The same work makes the same bytes, and so is not a new attempt.
        name, content = f"{path.resolve().stem}.zip", zipped(sorted(files.items()))
    if len(content) > limits.UPLOAD_SIZE:
        raise UsageError(limits.UPLOAD_TOO_LARGE)
    return name, content


def _ask(url: str, token: str, content: bytes | None = None) -> dict[str, Any]:
    request = Request(url, content, {"Content-Type": "application/octet-stream"})
    request.add_unredirected_header("Authorization", f"Bearer {token}")
    try:
        with urlopen(request, timeout=60) as response:
            answer: dict[str, Any] = json.load(response)
    except HTTPError as error:
        reason = f"{url} answered {error.code} {error.reason}."
        with error, suppress(ValueError, LookupError, TypeError):
            reason = json.load(error)["error"]
        raise (ConnectionError if error.code >= 500 else UsageError)(reason) from None
    except (OSError, HTTPException) as error:
        raise ConnectionError(getattr(error, "reason", error)) from None
    except ValueError:
        raise UsageError(f"{url} is not a bayesgrade service.") from None
    return answer
