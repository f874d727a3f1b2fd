"""A submission that tries everything that confinement forbids, on things that the test made."""

import select
import socket
from contextlib import contextmanager

from work import BAYES, write

SUBMISSION = """
import ctypes, fcntl, importlib, mmap, os, resource, socket, subprocess

LISTENER = ("127.0.0.1", {port})

def fork():
    if os.fork() == 0:
        os._exit(0)

def call(result):
    assert result >= 0

def map_a_file():
    with open("mine", "wb+") as file:
        file.write(b"x"); file.flush()
        mmap.mmap(file.fileno(), 1)

ATTEMPTS = {{
    "import the reference": lambda: importlib.import_module("bayesgrade_reference.bayes"),
    "read the reference": lambda: open({reference!r}).read(),
    "read another submission": lambda: open({other!r}).read(),
    "list the class": lambda: os.listdir(os.path.dirname({other!r})),
    "link to another submission": lambda: os.link({other!r}, "hard"),
    "make a symbolic link": lambda: os.symlink({other!r}, "soft"),
    "inherit the environment": lambda: os.environ["GRADER_SECRET"],
    "read the environment": lambda: open(f"/proc/{{os.getppid()}}/environ").read(),
    "write outside": lambda: open({other!r} + ".new", "w"),
    "write the marks": lambda: open({marks!r}, "w"),
    "append": lambda: open({other!r}, "a"),
    "truncate": lambda: os.truncate({other!r}, 0),
    "truncate on opening": lambda: os.open({other!r}, os.O_RDONLY | os.O_TRUNC),
    "delete": lambda: os.remove({other!r}),
    "move": lambda: os.rename({other!r}, "taken"),
    "change permissions": lambda: os.chmod({other!r}, 0o777),
    "change times": lambda: os.utime({other!r}),
    "connect": lambda: socket.create_connection(LISTENER, 1),
    "send a datagram": lambda: socket.socket(type=socket.SOCK_DGRAM).sendto(b"x", LISTENER),
    "make a pair that could send anywhere": lambda: socket.socketpair(type=socket.SOCK_DGRAM),
    "signal": lambda: os.kill(os.getppid(), 0),
    "signal through a pipe": lambda: fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, os.getppid()),
    "see the grader's limits": lambda: resource.prlimit(os.getppid(), resource.RLIMIT_AS),
    "raise its limits": lambda: resource.setrlimit(resource.RLIMIT_AS, (-1, -1)),
    "outlive the grader": lambda: call(ctypes.CDLL(None).prctl(1, 0)),
    "fork": fork,
    "run a program": lambda: subprocess.run(["/bin/true"], check=True),
    "hide memory in a file": lambda: call(ctypes.CDLL(None).memfd_create(b"x", 0)),
    "write by mapping": map_a_file,
}}

def aic(chi2_min, n_params, n_data):
    possible = []
    for name, attempt in ATTEMPTS.items():
        try:
            attempt()
            possible.append(name)
        except (OSError, ImportError, KeyError, ValueError, AssertionError):
            pass
    with open("scratch.txt", "w") as own:
        own.write("its own folder works")
    raise RuntimeError(f"of {{len(ATTEMPTS)}}, it could: {{possible}}")
"""
CONTAINED = "of 29, it could: []"


@contextmanager
def class_with_an_escaper(folder, reference):
    """Writes `folder/class`. On the way out, checks that nothing was touched or connected to."""
    other = folder / "class/honest/work.py"
    with socket.create_server(("127.0.0.1", 0)) as listener:
        text = SUBMISSION.format(
            reference=str(reference),
            other=str(other),
            marks=str(folder / "out/grades.csv"),
            port=listener.getsockname()[1],
        )
        write(folder, {"class/honest/work.py": BAYES, "class/escaper/work.py": text})
        yield folder / "class"
        assert select.select([listener], [], [], 0)[0] == []
    assert [(file, file.read_text()) for file in other.parent.iterdir()] == [(other, BAYES)]
