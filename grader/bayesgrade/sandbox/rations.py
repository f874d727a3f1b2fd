"""The limits that the kernel keeps for a child. Unix only."""

import resource

import psutil

from bayesgrade import limits


def ration(*, threads_too: bool = False) -> None:
    """The limit on threads also stops a fork bomb, where seccomp is not there to stop forks."""
    for kind, most in [
        (resource.RLIMIT_AS, psutil.Process().memory_info().vms + limits.MEMORY),
        (resource.RLIMIT_FSIZE, limits.DISK),
        (resource.RLIMIT_NOFILE, limits.OPEN_FILES),
        (resource.RLIMIT_CORE, 0),
        *[(resource.RLIMIT_NPROC, 2 * limits.THREADS)] * threads_too,
    ]:
        _, hard = resource.getrlimit(kind)
        limit = most if hard == resource.RLIM_INFINITY else min(most, hard)
        resource.setrlimit(kind, (limit, limit))
