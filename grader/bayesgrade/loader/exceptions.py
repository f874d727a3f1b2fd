"""Describing an exception to the student: their own lines that led to it, and what it means."""

import errno
import linecache
import os
import re
import signal
import sys
import threading
import traceback
from bdb import BdbQuit
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from types import FrameType

from bayesgrade.core import limits
from bayesgrade.core.errors import Error

STUDENT_FILE = re.compile(r"<student: (.*)>")
MOST_FRAMES = 5
_file_too_large = threading.Event()


class Flood(BaseException):
    """The code printed too much. `except Exception` in a student's loop cannot catch this."""


class NoKeyboard(EOFError):
    pass


def watch_file_sizes() -> None:
    """Notices when a file passes the size limit, since NumPy's error does not give the cause."""
    if sys.platform != "win32":
        signal.signal(signal.SIGXFSZ, lambda *_: _file_too_large.set())


def describe(error: BaseException, own_name: Callable[[FrameType], str] | None = None) -> Error:
    """`own_name` gives the name of a frame's file if it is the student's, or else ""."""
    frames = [
        f"{name}, line {number}, in {frame.f_code.co_name}:  "
        + linecache.getline(frame.f_code.co_filename, number).strip()[:120]
        for frame, number in traceback.walk_tb(error.__traceback__)
        if (name := (own_name or _loaded_name)(frame))
    ]
    advice = ""
    if not frames and isinstance(error, TypeError) and "argument" in str(error):
        advice = "The function must take the same arguments as the starter's, in that order."
    where = list(dict.fromkeys(frames))[-MOST_FRAMES:]
    return Error(type(error).__name__, summary(error), where, advice)


def _loaded_name(frame: FrameType) -> str:
    return match[1] if (match := STUDENT_FILE.fullmatch(frame.f_code.co_filename)) else ""


def summary(error: BaseException) -> str:
    match error:
        case Flood():
            return f"it printed more than the limit of {limits.OUTPUT // limits.MB} MB"
        case NoKeyboard():
            return "it waits for input(), and nobody is there to type"
        case BdbQuit():
            return "it stops in the debugger, and nobody is there to type"
        case MemoryError():
            megabytes = limits.own_memory() // limits.MB
            return f"MemoryError: it needs more than the limit of {megabytes} MB"
        case OSError() if limit := _limit_behind(error):
            return f"{type(error).__name__}: {limit}"
        case RecursionError():
            return "RecursionError: a function keeps calling itself"
        case SystemExit():
            return "SystemExit: it calls exit() instead of returning"
    text = ""
    with suppress(Exception):
        text = str(error)[:400]
    if isinstance(error, PermissionError):
        text += " (graded code has no network, no other processes, and only its own folder)"
    return f"{type(error).__name__}: {text}" if text else type(error).__name__


def _limit_behind(error: OSError) -> str:
    """Which of our limits caused this error, if any did."""
    if error.errno == errno.EMFILE:
        return (
            f"it has more than the limit of {limits.OPEN_FILES} files open at once. "
            "Close each file when you have finished with it"
        )
    if error.errno == errno.EFBIG or (error.errno is None and _file_too_large.is_set()):
        return f"it wrote more to disk than the limit of {limits.DISK // limits.MB} MB"
    with suppress(Exception):
        for reason in Path(os.environ["HOME"], limits.LEFT_OUT_FOLDER).iterdir():
            if reason.name in str(error):
                return reason.read_text(encoding="utf-8")[:400]
    return ""


def flag_code(error: BaseException) -> str:
    """Gives a flag's code if the error may come from this machine, and not from the student."""
    if isinstance(error, MemoryError):  # within the usual limit, it would have been marked
        return "environment" if limits.own_memory() < limits.MEMORY else ""
    if type(error) is OSError:  # its subclasses are for causes other than a full disk
        return "disk"
    is_dropped = isinstance(error, AttributeError) and str(error).startswith("module ")
    return (
        "environment" if is_dropped or isinstance(error, ImportError | OSError | NoKeyboard) else ""
    )
