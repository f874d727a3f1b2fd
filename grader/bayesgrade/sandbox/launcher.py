"""Starting children: confined where the system allows it, and otherwise plain subprocesses."""

import os
import pickle
import shutil
import socket
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Protocol

from bayesgrade.core import codec
from bayesgrade.core.errors import MachineFault, NoSandbox, UsageError
from bayesgrade.core.places import PACKAGE
from bayesgrade.sandbox.allowance import Allowance
from bayesgrade.sandbox.process import KILL, Child
from bayesgrade.sandbox.self_test import self_test
from bayesgrade.sandbox.server import NUMBER, READY
from bayesgrade.sandbox.starting import environment, new_server, python_for

USUAL = Allowance()
TESTER = 65_533
"""A user id that is not in use. With `--run-as`, an imported assignment's tests run as this."""


class Launcher(Protocol):
    """Starts children, of which only one may be alive at a time."""

    confined: bool

    def start(self, preload: Sequence[str] = ()) -> Child:
        """`preload` names slow modules that are worth importing once, for all later children."""

    def for_tests(self) -> "Launcher":
        """A second launcher, whose children and folder are out of this one's children's reach."""

    def close(self) -> None: ...


class Sandbox:
    confined = True

    def __init__(self, private: Sequence[Path] = (), allowance: Allowance = USUAL) -> None:
        """`private` must stay unreadable, even among libraries. Each file in it is tested."""
        if sys.platform != "linux":
            raise NoSandbox("this system is not Linux")
        self._server, self._options = new_server(allowance), (private, allowance)
        self._second: Sandbox | None = None
        self._control, self._folder = self._server.control, self._server.folder
        self._deadline = USUAL.deadline  # the self-test is not the student's work
        try:
            with suppress(OSError):  # if it has stopped, its greeting says why
                self._control.send(pickle.dumps([path.resolve() for path in private]))
            if (greeting := self._control.recv(1000)) != READY:
                crash = MachineFault("the sandbox stopped as it was starting")
                raise NoSandbox(greeting.decode()) if greeting else crash
            self_test(self.start, private)
        except BaseException:
            self.close()
            raise
        self._deadline = allowance.deadline

    def start(self, preload: Sequence[str] = ()) -> Child:
        import fcntl  # Windows has none

        (their_input, requests), (replies, their_output) = os.pipe(), os.pipe()
        for pipe in (requests, replies):
            with suppress(OSError):  # most calls then cross in one piece
                fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, 2**18)
        pipes = os.fdopen(requests, "wb"), os.fdopen(replies, "rb")
        try:
            socket.send_fds(
                self._control,
                [" ".join(["start", *preload]).encode()],
                [their_input, their_output],
            )
        finally:
            os.close(their_input)
            os.close(their_output)
        return Child(self._number(), *pipes, self._folder, self._end, self._deadline)

    def for_tests(self) -> Launcher:
        self._second = self._second or Sandbox(*self._options)
        return self._second

    def close(self) -> None:
        self._server.close()
        if self._second:
            self._second.close()

    def _end(self) -> int:
        self._control.send(b"-")
        return self._number()

    def _number(self) -> int:
        if not (reply := self._control.recv(NUMBER.size)):
            raise ConnectionError("the sandbox's server has stopped")
        number: int = NUMBER.unpack(reply)[0]
        return number


class Unconfined:
    """Keeps student code out of the grader's process and to its time limits.

    As another `user`, which needs root on Linux, it cannot reach files that are closed to that
    user. It also gets the sandbox's limits and its filter of system calls, and so has no network.
    """

    confined = False

    def __init__(
        self,
        user: str | int | None = None,
        secrets: Sequence[Path] = (),
        allowance: Allowance = USUAL,
    ) -> None:
        self._user, self._allowance = user, allowance
        self._second: Unconfined | None = None
        self._as_user = _as_user(user, secrets) if user else {}
        self._folder = Path(tempfile.mkdtemp(prefix="bayesgrade-"))

    def start(self, preload: Sequence[str] = ()) -> Child:
        folder = Path(tempfile.mkdtemp(dir=self._folder))
        if self._user:
            self._folder.chmod(0o711)
            shutil.chown(folder, self._user)
        variables = environment(folder, self._allowance)
        # The handout's copy of this package need not be installed.
        paths = [*filter(None, [variables.get("PYTHONPATH")]), str(PACKAGE.parent)]
        # As in the sandbox, preloaded modules do not count against the limit on memory.
        mode = ["filter" if self._user else "open", *preload]
        process = subprocess.Popen(
            [*python_for("conversation"), str(os.getpid()), *mode],
            env=variables | {"PYTHONPATH": os.pathsep.join(paths)},
            cwd=folder,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            **self._as_user,
        )
        assert process.stdin is not None
        assert process.stdout is not None

        # Its imports are not the student's time. And in a Windows venv, the process that we
        # started is only a redirector, so the child says which one it is.
        try:
            process.stdin.write(pickle.dumps(["ping"]))
            process.stdin.flush()
            _, pid = codec.receive(process.stdout.read)
        except (EOFError, OSError, codec.Junk):
            process.kill()
            process.communicate()
            raise MachineFault("Python stopped as it was starting") from None

        def end() -> int:
            if process.poll() is None:
                with suppress(OSError):
                    os.kill(pid, KILL)
            return process.wait()

        return Child(pid, process.stdin, process.stdout, folder, end, self._allowance.deadline)

    def for_tests(self) -> Launcher:
        self._second = self._second or Unconfined(self._user and TESTER, (), self._allowance)
        return self._second

    def close(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)
        if self._second:
            self._second.close()


def _as_user(user: str | int, secrets: Sequence[Path]) -> dict[str, Any]:
    """How to start a process as this user, who must be unable to read the reference."""
    import pwd  # Windows has none

    try:
        options: dict[str, Any] = {
            "user": user,
            "group": user if isinstance(user, int) else pwd.getpwnam(user).pw_gid,
            "extra_groups": [],
        }
        subprocess.run(["true"], check=True, **options)
    except (KeyError, PermissionError):
        raise UsageError(
            f"cannot run as {user}. That needs root, and a user of that name."
        ) from None
    if any(subprocess.run(["test", "-r", file], **options).returncode == 0 for file in secrets):
        raise UsageError(
            f"{user} can read the reference solutions. Close their folder to that user."
        )
    return options | {"start_new_session": True}
