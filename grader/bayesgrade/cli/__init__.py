"""The command line. Heavy imports wait until a command needs them."""

import argparse
import gc
import io
import os
import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from importlib.util import find_spec

from bayesgrade.cli.arguments import parse
from bayesgrade.core.errors import NoSandbox, UsageError
from bayesgrade.core.report import printable
from bayesgrade.jobs.forking import worker_context
from bayesgrade.sandbox.allowance import Allowance
from bayesgrade.sandbox.starting import CONFINE, started_early


def main(arguments: Sequence[str] | None = None) -> int:
    # Our arrays are small, and the cores are for students. Idle threads would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(20_000)  # imports make many objects, and none is garbage
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for terminals with no χ
    try:
        options = parse(arguments)
        with _head_start(options):
            from bayesgrade.cli.commands import run

            gc.freeze()  # the modules are no garbage, now or as Python ends
            return run(options)
    except NoSandbox as reason:
        instead = ", or pass --unconfined if you trust every submission"
        return _refuse(
            f"student code cannot be confined here: {reason}. Use Linux 5.13 or later with "
            f"Landlock and libseccomp{instead if 'unconfined' in options else ''}."
        )
    except UsageError as reason:
        return _refuse(str(reason))
    except OSError as error:
        return _refuse(": ".join(map(str, filter(None, [error.filename, error.strerror or error]))))
    except KeyboardInterrupt:
        print("\nStopped. Run the same command again to finish.", file=sys.stderr)
        return 130


def _head_start(options: argparse.Namespace) -> AbstractContextManager[object]:
    """Starts the processes that a command will need, so that their imports run beside its own."""
    if options.command == "grade" and not options.scheduler:
        worker_context()
    if options.command == "check" and not options.unconfined and find_spec(CONFINE):
        return started_early(Allowance.within(options.memory, options.minutes))
    return nullcontext()


def _refuse(reason: str) -> int:
    print(printable(f"bayesgrade: {reason}".replace("\n", " ")), file=sys.stderr)
    return 2
