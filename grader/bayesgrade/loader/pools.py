"""Replacements for process and thread pools, which do their work one item at a time.

Code in the sandbox cannot start processes.
"""

import concurrent.futures
import itertools
import multiprocessing
import multiprocessing.pool
from collections.abc import Callable, Iterable
from typing import Any, Self


def install() -> None:
    for owner in (multiprocessing, multiprocessing.pool, multiprocessing.context.BaseContext):
        setattr(owner, "Pool", _SerialPool)  # noqa: B010
    multiprocessing.pool.ThreadPool = _SerialPool  # type: ignore[assignment,misc]
    for name in ("ProcessPoolExecutor", "ThreadPoolExecutor"):
        setattr(concurrent.futures, name, _SerialExecutor)


class _Done(concurrent.futures.Future[Any]):
    """A finished job. As in a real pool, its exception is raised when its result is asked for."""

    def __init__(self, f: Callable[..., Any], /, *arguments: Any, **options: Any) -> None:
        super().__init__()
        try:
            self.set_result(f(*arguments, **options))
        except Exception as error:
            self.set_exception(error)

    get = concurrent.futures.Future.result
    ready = concurrent.futures.Future.done

    def successful(self) -> bool:
        return self.exception() is None

    def wait(self, timeout: float | None = None) -> None:
        pass


class _SerialPool:
    def __init__(
        self,
        processes: int | None = None,
        initializer: Callable[..., object] | None = None,
        initargs: Iterable[object] = (),
        *others: object,
        **options: object,
    ) -> None:
        if initializer:
            initializer(*initargs)

    def __enter__(self) -> Self:
        return self

    def close(self, *details: object, **options: object) -> None:
        pass

    __exit__ = join = terminate = close

    def map(self, f: Callable[..., Any], items: Iterable[Any], chunksize: int = 1) -> list[Any]:
        return [f(item) for item in items]

    def imap(self, f: Callable[..., Any], items: Iterable[Any], chunksize: int = 1) -> Any:
        return (f(item) for item in items)

    imap_unordered = imap

    def starmap(self, f: Callable[..., Any], items: Iterable[Any], chunksize: int = 1) -> list[Any]:
        return list(itertools.starmap(f, items))

    def apply(self, f: Callable[..., Any], args: Iterable[Any] = (), kwds: Any = None) -> Any:
        return f(*args, **(kwds or {}))

    def __getattr__(self, name: str) -> Any:
        if name not in ("map_async", "starmap_async", "apply_async"):
            raise AttributeError(name)
        method = getattr(self, name.removesuffix("_async"))

        def run(
            *given: Any, callback: Any = None, error_callback: Any = None, **named: Any
        ) -> _Done:
            done = _Done(method, *given, **named)
            if done.successful() and callback:
                callback(done.result())
            elif not done.successful() and error_callback:
                error_callback(done.exception())
            return done

        return run


class _SerialExecutor(concurrent.futures.Executor):
    def __init__(self, *sizes: object, initializer: Any = None, initargs: Any = (), **rest: object):
        if initializer:
            initializer(*initargs)

    def submit(self, f: Callable[..., Any], /, *arguments: Any, **options: Any) -> _Done:
        return _Done(f, *arguments, **options)
