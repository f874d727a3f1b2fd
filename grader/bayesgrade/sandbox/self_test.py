"""The sandbox's test of itself, before any student's code runs."""

import os
import tempfile
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

from bayesgrade.core.errors import Failure, UsageError
from bayesgrade.sandbox.process import Child


def self_test(start: Callable[[], Child], private: Sequence[Path]) -> None:
    files = [str(path) for path in private if path.is_file()]
    with tempfile.TemporaryDirectory() as outside, closing(start()) as child:
        secret = Path(outside, "secret")
        secret.touch()
        child.allow(10, "it did not answer")
        child.send("probe", str(secret), files, os.getpid())
        try:
            _, possible = child.receive()
        except Failure:
            raise UsageError("the sandbox failed its own test: a child could not start") from None
    if possible:
        raise UsageError(
            f"the sandbox failed its own test: a child could {' and '.join(possible[:3])}"
        )
