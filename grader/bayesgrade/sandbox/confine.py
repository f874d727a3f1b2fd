"""What a child may do: Landlock decides its files, and seccomp its system calls. Linux only."""

import ctypes
import errno
import fcntl
import mmap
import os
import resource
import signal
import site
import socket
import sys
import sysconfig
import termios
from collections.abc import Iterator
from pathlib import Path

import landlockpy
import psutil
import pyseccomp
from landlockpy import AccessFS, Scope
from pyseccomp import ALLOW, EQ, ERRNO, MASKED_EQ, Arg

from bayesgrade.core import limits
from bayesgrade.core.places import PACKAGE

SYSTEM_LIBRARIES = ("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib")
SYSTEM_FILES = ("/dev/urandom", "/etc/ld.so.cache", "/etc/localtime", "/usr/share/zoneinfo")

READ = AccessFS.READ_FILE | AccessFS.READ_DIR
WRITE = AccessFS.WRITE_FILE | AccessFS.TRUNCATE
CREATE = AccessFS.MAKE_REG | AccessFS.MAKE_DIR | AccessFS.REMOVE_FILE | AccessFS.REMOVE_DIR

# Anything not listed fails. So there is no new process, connection, link or change of permissions,
# and no way to fill the disk except by `write`, which the kernel counts for us.
HARMLESS_CALLS = """
    read readv pread64 write writev pwrite64 lseek close fsync fdatasync ftruncate flock
    dup dup2 dup3 pipe pipe2 poll ppoll select pselect6
    epoll_create1 epoll_ctl epoll_wait epoll_pwait getsockname recvfrom
    stat lstat fstat newfstatat statx access faccessat faccessat2 readlink readlinkat
    getdents getdents64 getcwd chdir fchdir umask
    mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2
    brk munmap mremap mprotect madvise mbind
    futex set_robust_list rseq sched_yield sched_getaffinity getcpu exit exit_group
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigtimedwait sigaltstack restart_syscall
    alarm setitimer getitimer pause nanosleep clock_nanosleep
    clock_gettime clock_getres gettimeofday time times getrusage getrandom getrlimit
    getpid gettid getppid getuid geteuid getgid getegid uname sysinfo
"""
# Not those that end or stop a process from outside, so a child cannot pose as the machine.
OWN_SIGNALS = (0, signal.SIGABRT, signal.SIGALRM, signal.SIGSEGV, signal.SIGUSR1, signal.SIGUSR2)
libc = ctypes.CDLL(None, use_errno=True)
CLONE_THREAD = 0x10000
PR_SET_PDEATHSIG = 1
CAPABILITY_VERSION = 0x20080522


def file_rules(scratch: Path, private: list[Path]) -> landlockpy.Ruleset:
    """Libraries may be read, and `scratch` written. `private` stays shut even among libraries."""
    if not landlockpy.supported():
        raise OSError("this kernel has no Landlock")
    rules = landlockpy.Ruleset(scoped=Scope.SIGNAL | Scope.ABSTRACT_UNIX_SOCKET)
    libraries = _libraries()
    hidden = {path.resolve() for path in [*private, *_other_copies(libraries)]}
    # With `grade .`, the environment may lie inside SOURCE. The rest of SOURCE is shut anyway.
    hidden -= {parent for library in libraries for parent in library.parents}
    for path, access in _all_but(libraries, hidden):
        rules.allow_path(path, access)
    rules.allow_path(os.devnull, AccessFS.READ_FILE | WRITE)
    rules.allow_path(scratch, READ | WRITE | CREATE | AccessFS.REFER)
    return rules


def _libraries() -> set[Path]:
    folders = [
        *SYSTEM_LIBRARIES,
        *SYSTEM_FILES,
        *os.environ.get("LD_LIBRARY_PATH", "").split(os.pathsep),
        *(sysconfig.get_path(name) for name in ("stdlib", "platstdlib")),
        *(f"{prefix}/lib" for prefix in (sys.prefix, sys.base_prefix)),
        *(folder for folder in sys.path if folder.endswith(("-packages", "lib-dynload"))),
        *site.getsitepackages(),
    ]
    return {Path(f).resolve() for f in folders if Path(f).is_absolute() and Path(f).exists()}


def _other_copies(libraries: set[Path]) -> Iterator[Path]:
    """Wherever this project is installed, for this Python or for another."""
    yield PACKAGE
    for library in libraries:
        for pattern in ("", "*-packages/", "python*/*-packages/", "*/lib/python*/*-packages/"):
            yield from library.glob(f"{pattern}bayesgrade*")


def _all_but(roots: set[Path], hidden: set[Path]) -> Iterator[tuple[Path, AccessFS]]:
    """Landlock cannot deny, so a folder that holds something hidden is allowed entry by entry."""
    holders = {parent for path in hidden for parent in path.parents}
    pending, seen = list(roots), set(roots)
    while pending:
        path = pending.pop()
        if path in hidden or not os.access(path, os.R_OK):
            continue
        if path in holders:
            yield path, AccessFS.READ_DIR
            entries = {entry.resolve() for entry in path.iterdir()} - seen
            seen |= entries
            pending += [e for e in entries if hidden.isdisjoint(e.parents) or e in roots]
        else:
            yield path, READ if path.is_dir() else AccessFS.READ_FILE


def confine(rules: landlockpy.Ruleset | None, calls: pyseccomp.SyscallFilter, parent: int) -> None:
    """Confine this process for good. It must have only one thread.

    With no `rules`, its files are whatever its user may open.
    """
    # Root keeps its user, whose home may hold Python itself, but loses every privilege.
    header, nothing = (ctypes.c_uint32 * 2)(CAPABILITY_VERSION, 0), (ctypes.c_uint32 * 6)()
    if libc.capset(header, nothing) or libc.prctl(PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0):
        raise OSError(ctypes.get_errno(), "cannot drop privileges")
    if os.getppid() != parent:
        raise OSError("the grader has gone")

    _set_rlimits()
    for number in OWN_SIGNALS:
        for name, place in [("kill", 1), ("tgkill", 2)]:
            calls.add_rule(ALLOW, name, Arg(0, EQ, os.getpid()), Arg(place, EQ, number))
    if rules:
        rules.restrict()
        rules.close()
    calls.load()


def _set_rlimits() -> None:
    for kind, most in [
        (resource.RLIMIT_AS, psutil.Process().memory_info().vms + limits.own_memory()),
        (resource.RLIMIT_FSIZE, limits.DISK),
        (resource.RLIMIT_NOFILE, limits.OPEN_FILES),
        (resource.RLIMIT_CORE, 0),
    ]:
        _, hard = resource.getrlimit(kind)
        limit = most if hard == resource.RLIM_INFINITY else min(most, hard)
        resource.setrlimit(kind, (limit, limit))


def call_filter() -> pyseccomp.SyscallFilter:
    """The system calls that every child may make. Each adds signals to itself."""
    calls = pyseccomp.SyscallFilter(ERRNO(errno.EPERM))

    def allow(name: str, *conditions: Arg, action: int = ALLOW) -> None:
        if pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, name) >= 0:
            calls.add_rule(action, name, *conditions)

    for name in HARMLESS_CALLS.split():
        allow(name)
    for name, flags in [("open", 1), ("openat", 2)]:
        # Older Landlock lets a file that is opened for reading be truncated.
        allow(name, Arg(flags, MASKED_EQ, os.O_TRUNC, 0))
        for mode in (os.O_WRONLY, os.O_RDWR):
            allow(name, Arg(flags, MASKED_EQ, os.O_ACCMODE, mode))
    allow("mmap", Arg(3, MASKED_EQ, mmap.MAP_SHARED, 0))
    # clone3 hides its flags behind a pointer. Told that it is missing, libc uses clone.
    allow("clone3", action=ERRNO(errno.ENOSYS))
    allow("clone", Arg(0, MASKED_EQ, CLONE_THREAD, CLONE_THREAD))
    # Any limit may be read. Setting the one on CPU time would be a way to be killed.
    allow("prlimit64", Arg(0, EQ, 0), Arg(2, EQ, 0))
    for kind in (resource.RLIMIT_STACK, resource.RLIMIT_AS):
        allow("prlimit64", Arg(0, EQ, 0), Arg(1, EQ, kind))
    for command in (
        "F_GETFD",
        "F_SETFD",
        "F_GETFL",
        "F_DUPFD",
        "F_DUPFD_CLOEXEC",
        "F_GETLK",
        "F_SETLK",
    ):
        allow("fcntl", Arg(1, EQ, getattr(fcntl, command)))
    for request in (termios.TCGETS, termios.TIOCGWINSZ, termios.FIOCLEX, termios.FIONCLEX):
        allow("ioctl", Arg(1, EQ, request))
    # asyncio wakes itself through a pair of sockets. They can reach nothing but each other.
    allow("socketpair", Arg(0, EQ, socket.AF_UNIX), Arg(1, MASKED_EQ, 0xF, socket.SOCK_STREAM))
    allow("sendto", Arg(4, EQ, 0))
    allow("ioctl", Arg(1, EQ, termios.FIONBIO))
    return calls
