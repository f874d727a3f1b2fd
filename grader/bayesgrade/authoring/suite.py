"""Collecting an exercise's tests with pytest, and setting up their fixtures.

pytest's own start-up would cost more than grading a student does. So each thread collects an
exercise once, and sets the same tests up again for every student.
"""

import difflib
import inspect
import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType, SimpleNamespace
from typing import Any
from unittest import TestCase

import pytest
from _pytest.skipping import evaluate_skip_marks, evaluate_xfail_marks
from hypothesis import strategies as st

from bayesgrade.authoring import drawing
from bayesgrade.authoring.cases import FEW, MANY, Case, drawn_cases, explicit_cases, for_shrinking
from bayesgrade.authoring.check import Check
from bayesgrade.authoring.domains import as_domain
from bayesgrade.authoring.task import Task
from bayesgrade.authoring.trial import Reference, Trial
from bayesgrade.core.errors import BrokenCheck
from bayesgrade.core.values import copied

PLUGINS = "mark main runner fixtures helpconfig python skipping monkeypatch recwarn"
OPTIONS = ["-c", os.devnull, "--rootdir", os.sep, "--noconftest", "--disable-plugin-autoload"]
TRIAL = pytest.StashKey[Trial]()


def collect(
    names: Mapping[str, Any], own: list[Task], file: str, source: str
) -> dict[Task, list[Check]]:
    """The checks of each of a module's `own` tasks, in the order of its file."""
    everyone = {name: task for name, task in names.items() if isinstance(task, Task)}
    declared = {
        f"test_{task.name}_{number}": (task, check)
        for task in own
        for number, check in enumerate(task.declared(), 1)
    }
    module = ModuleType(names["__name__"])
    vars(module).update({name: value for name, value in names.items() if name not in everyone})
    vars(module).update({f"@{name}": check.test for name, (_, check) in declared.items()})
    vars(module).update(_fixtures(everyone))

    for name, value in names.items():
        if isinstance(value, type) and issubclass(value, TestCase) and value is not TestCase:
            raise BrokenCheck(f"{file}: {name} is a TestCase. Write a plain class, with `assert`.")
    found: dict[Task, list[Check]] = {task: [] for task in own}
    for item in _items(module, file):
        if item.name.startswith("@"):
            owner, check = declared[item.name[1:]]
            found[owner].append(replace(check, item=item))
            continue
        parameters = dict.fromkeys([*inspect.signature(item.obj).parameters, *item.fixturenames])
        tasks = [everyone[name] for name in parameters if name in everyone]
        owners = [task for task in tasks if task in found]
        if not tasks:
            _require_a_purpose(item, everyone, source)
        elif owners and not (evaluate_skip_marks(item) or evaluate_xfail_marks(item)):
            found[owners[0]].append(_written(item, owners[0], tasks))
    for task, checks in found.items():
        found[task] = sorted(task.needed(checks), key=lambda check: check.place[1])
        _require_enough_points(task, checks)
    return found


@contextmanager
def set_up(check: Check, trial: Trial) -> Iterator[Callable[..., object]]:
    """Gives the check's test with its fixtures filled in, so that it takes only a case's values."""
    item = check.item
    assert item is not None
    if item.fixturenames == ["_trial"]:  # there is nothing for pytest to set up
        yield partial(check.test, _trial=trial)
        return
    item.session.stash[TRIAL], state = trial, item.session._setupstate
    item._initrequest()
    try:
        state.setup(item)
        given = {name: item.funcargs[name] for name in item._fixtureinfo.argnames}
        if patcher := item.funcargs.get("monkeypatch"):
            trial.patches = partial(_patches, patcher)
        # Every student gets the same objects from `parametrize`, and a test may change them.
        shared = [name for name in given if name in getattr(_callspec(item), "params", ())]
        given |= dict(zip(shared, copied(given[name] for name in shared), strict=True))
        yield partial(check.test, *filter(None, [item.instance]), **given)
    finally:
        state.teardown_exact(None)
        # A student's crash stops a fixture in a way that pytest does not clear up after.
        for definition in _definitions(item):
            definition._finalizers.clear()


def _definitions(item: pytest.Function) -> list[pytest.FixtureDef[Any]]:
    return [each for own in item._fixtureinfo.name2fixturedefs.values() for each in own]


def _patches(monkeypatch: Any) -> list[tuple[object, str, object]]:
    """The course's own modules are not in the sandbox, so patches to those stay here."""
    patched = [(o, n) for o, n, _ in monkeypatch._setattr if isinstance(o, ModuleType)]
    return [(o, n, getattr(o, n, None)) for o, n in patched if "_course_" not in o.__name__]


def _items(module: ModuleType, file: str) -> list[pytest.Function]:
    class Module(pytest.Module):
        def _getobj(self) -> ModuleType:
            return module

        def funcnamefilter(self, name: str) -> bool:
            return name.startswith(("test", "@test"))

    def below(node: pytest.Collector) -> Iterator[pytest.Function]:
        for child in node.collect():
            if isinstance(child, pytest.Collector):
                yield from below(child)
            elif isinstance(child, pytest.Function):
                yield child

    plugins = pytest.PytestPluginManager()
    config = pytest.Config(plugins)
    for name in PLUGINS.split():
        plugins.import_plugin(name)
    config.parse([*OPTIONS], addopts=False)
    session = pytest.Session.from_config(config)
    config.hook.pytest_sessionstart(session=session)
    try:
        return [*below(Module.from_parent(session, path=Path(file)))]
    except (Exception, pytest.fail.Exception) as error:
        raise BrokenCheck(f"{file}: {' '.join(str(error).split())}") from None


def _fixtures(tasks: Mapping[str, Task]) -> dict[str, object]:
    """Their scope is the widest, so that any of the author's fixtures can use them."""

    def of_the_trial(name: str, make: Callable[[Trial], object]) -> object:
        def fixture(request: pytest.FixtureRequest) -> object:
            return make(request.session.stash[TRIAL])

        return pytest.fixture(fixture, scope="session", name=name)

    def tmp_path(_trial: Trial) -> Iterator[Path]:
        with TemporaryDirectory() as folder:
            _trial.folder = Path(folder)
            yield _trial.folder

    makers: dict[str, Callable[[Trial], object]] = {
        "_trial": lambda trial: trial,
        "reference": Reference,
        "capsys": lambda trial: SimpleNamespace(readouterr=trial.read_output),
        **{name: partial(Trial.fixture, task=task) for name, task in tasks.items()},
    }
    made = {f"fixture {name}": of_the_trial(name, make) for name, make in makers.items()}
    return made | {"fixture tmp_path": pytest.fixture(tmp_path, name="tmp_path")}


def _written(item: pytest.Function, task: Task, tasks: list[Task]) -> Check:
    """A check from a test that the author wrote."""
    function, words = (
        item.function,
        item.originalname.removeprefix("test").replace("_", " ").strip(),
    )
    statement = " ".join((inspect.getdoc(function) or f"{words.capitalize()}.").split())
    is_comparison = "reference" in item.fixturenames
    name = "::".join(node.name for node in item.listchain()[2:])
    check = Check(function, statement, _place(item), is_comparison, source=function, name=name)
    plain = {"reference", "request", *getattr(_callspec(item), "params", ())}
    plain |= {task.name for task in tasks}
    plain -= {own.argname for own in _definitions(item) if "_course_" in own.func.__module__}
    has_fixtures = not plain.issuperset(item.fixturenames)
    check = replace(check, item=item, is_declared=False, tasks=tasks, has_own_fixtures=has_fixtures)
    if inspect.iscoroutinefunction(function):
        raise BrokenCheck(f"{check.where}: a test cannot be `async`.")
    for mark in item.iter_markers():
        if mark.name != "points" and difflib.get_close_matches(mark.name, ["points"], 1, 0.8):
            raise BrokenCheck(f"{check.where}: there is no mark `{mark.name}`. Is it `points`?")
    if mark_ := item.get_closest_marker("points"):
        points = [*mark_.args, None][0]
        if not (isinstance(points, int | float) and points >= 0):
            raise BrokenCheck(f"{check.where}: `points` needs a number, as in points(1).")
        # The cases of a parametrized test earn its points together, unless each has its own mark.
        is_for_one_case = any(mark_ is own for own in getattr(_callspec(item), "marks", ()))
        share = points / task.declared_points if task.declared_points else points
        check = replace(
            check, part=name if is_for_one_case else name.partition("[")[0], share=share
        )
    if not (given := drawing.given_by(function)):
        return check

    domains = {parameter: as_domain(strategy) for parameter, strategy in given.strategies.items()}
    strategy = st.fixed_dictionaries(given.strategies)
    count = given.max_examples or (MANY if task.is_cheap() else FEW)

    @lru_cache(maxsize=2)  # a class shares one seed
    def drawn(seed: str) -> list[Case]:
        cases = [*map(Case, given.examples), *explicit_cases(domains, 0, seed, with_changes=False)]
        has_only_extremes = not all(domain.usual for domain in domains.values())
        return cases + ([] if has_only_extremes else drawn_cases(strategy, count, seed))

    def cases(seed: int) -> list[Case]:
        """A self-check has no secret seed, and must try the very inputs that grading does."""
        own = name.removeprefix("test_")
        return drawn(f"{seed} {own}" if is_comparison else own)

    return replace(
        check,
        test=given.inner_test,
        cases=cases,
        strategy=for_shrinking(domains),
        max_examples=count,
    )


def _require_a_purpose(item: pytest.Function, tasks: Mapping[str, Task], source: str) -> None:
    """A test that takes no task would never be run, unless it is a helper that another calls."""
    if len(re.findall(rf"\b{item.originalname}\b", source)) != 1:
        return
    known = {*item._fixtureinfo.name2fixturedefs, "request"}
    problem = "takes no task, so it would never be run. Give it one as a parameter"
    if unknown := [name for name in item.fixturenames if name not in known]:
        problem = (
            f"takes `{unknown[0]}`, which is no task or fixture. A task is declared as "
            f"`{unknown[0]} = Task(points=1)`"
        )
    place = "{}, line {}".format(*_place(item))
    raise BrokenCheck(f"{place}: {item.originalname} {problem}. The tasks are {', '.join(tasks)}.")


def _require_enough_points(task: Task, checks: list[Check]) -> None:
    total = sum({check.part: check.share for check in checks}.values())
    if total > (1 + 1e-9 if task.declared_points else 0):
        last = [check for check in checks if check.share][-1]
        raise BrokenCheck(
            f"{last.where}: the tests of {task.name} carry more than its "
            f"{task.declared_points:g} points."
        )


def _place(item: pytest.Function) -> tuple[str, int]:
    given = drawing.given_by(item.function)
    code = inspect.unwrap(given.inner_test if given else item.function).__code__
    return code.co_filename, code.co_firstlineno


def _callspec(item: pytest.Function) -> Any:
    return getattr(item, "callspec", None)
