"""A test and the student's function behave as if they were in one process."""

import pickle

import numpy as np
import pytest

from bayesgrade.core.aliases import joined
from bayesgrade.core.errors import BrokenCheck, CourseError
from bayesgrade.core.surroundings import Surroundings, write_files

ACCOUNT = "\nclass Account:\n    def __init__(self): self.balance, self.log = 0, []"
# Each has a test's lines, the parameters of `f`, a right body and a wrong one.
CASES = {
    "rows that are one list": (
        "z = f(2); z[0][0] = 1; assert z == [[1, 0], [0, 0]]",
        "n", "return [[0] * n for _ in range(n)]", "return [[0] * n] * n"),
    "a copy": ("x = [1]; assert f(x) is not x", "x", "return list(x)", "return x"),
    "a deep copy": (
        "x = [[1]]; f(x)[0].append(2); assert x == [[1]]",
        "x", "return [list(r) for r in x]", "return list(x)"),
    "the argument itself": (
        "x = np.ones(2); assert f(x)[0] is x", "x", "return x, 1", "return x + 0, 1"),
    "a callback's list": (
        "calls = []; f(lambda x: calls.append(x)); assert calls == [1, 2]",
        "g", "g(1); g(2)", "g(1)"),
    "a bound method": (
        "calls = []; f(calls.append); f(calls.append); assert calls == [1, 1]",
        "g", "g(1)", "g(2)"),
    "a callback's counter": (
        "n = 0\n    def g():\n        nonlocal n; n += 1\n    f(g); assert n == 2",
        "g", "g(); g()", "g()"),
    "the author's object": (
        "a = Account(); f(a); f(a); assert (a.balance, a.log) == (10, [5, 5])" + ACCOUNT,
        "a", "a.balance += 5; a.log.append(5)", "a.balance = 5"),
    "a seed": (
        "np.random.seed(0); a = f(); b = f(); np.random.seed(0); "
        "assert [a, b] == list(np.random.rand(2))",
        "", "return np.random.rand()", "return np.random.randn()"),
    "a generator": (
        "r = np.random.default_rng(1); assert f(r) != f(r)",
        "r", "return r.normal()", "return r is None"),
    "a stream": (
        "import io; s = io.StringIO(); f(s); assert s.getvalue() == 'x'",
        "s", "s.write('x')", "s.write('y')"),
    "files": (
        "(tmp_path / 'a').write_text('x'); f(tmp_path / 'a', str(tmp_path / 'b')); "
        "assert (tmp_path / 'b').read_text() == 'xx'",
        "a, b", "with open(b, 'w') as o: o.write(2 * a.read_text())", "open(a).read()"),
    "a patch": (
        "monkeypatch.setattr('builtins.input', lambda *_: '3'); assert f() == 4",
        "", "return int(input('?')) + 1", "return int(input())"),
    "a warning": (
        "with pytest.warns(UserWarning, match='odd'): f()",
        "", "__import__('warnings').warn('odd')", "return 1"),
    "printing, as the model does": (
        "f(); own = capsys.readouterr(); reference.f(); assert own == capsys.readouterr()",
        "", "print(1)", "print(2)"),
    "a result of SciPy's": (
        "assert f().x == 2",
        "", "return __import__('scipy.optimize').optimize.OptimizeResult(x=2)", "return {'x': 2}"),
    "a fixture's own assert": (
        "kept.append(f())\n@pytest.fixture\ndef kept():\n    yield (got := [])\n"
        "    assert got == [1]",
        "", "return 1", "return 2"),
}  # fmt: skip


def with_fixtures(lines):
    used = [n for n in ("tmp_path", "monkeypatch", "capsys", "reference", "kept") if n in lines]
    return f"f = Task(points=1)\ndef test_it({', '.join(['f', *used])}):\n    {lines}\n"


@pytest.mark.parametrize("name", CASES)
def test_right_work_passes_and_wrong_work_fails(marked, name):
    lines, parameters, right, wrong = CASES[name]
    grade = marked(with_fixtures(lines), f"def f({parameters}):\n    {right}\n")
    assert grade().score == 1, grade().tasks[0].feedback
    assert grade(f"def f({parameters}):\n    {wrong}\n").tasks[0].status == "failed"


@pytest.mark.parametrize(
    ("test", "helper", "bug"),
    [
        ("x = [1]; {}(x); assert x == [1{}]", "x.append(2)", "x.append(3)"),
        ("{}([]); assert capsys.readouterr().out == '{}'", "print(*x, end=', 2')", "print(x)"),
    ],
)
def test_a_stand_in_changes_its_arguments_and_prints(marked, test, helper, bug):
    checks = "f, g = Task(points=1), Task(points=1)\n"
    checks += f"def test_f(f, capsys): {test.format('f', ', 2')}\n"
    checks += f"def test_g(g, capsys): {test.format('g', ', 2, 2')}\n# f = Task(, g = Task("
    model = f"def f(x): {helper}\ndef g(x): f(x); f(x)\n"
    report = marked(checks, model)(model.replace(helper, bug))
    assert [task.status for task in report.tasks] == ["failed", "follow_through"]


def test_an_answer_that_no_assumption_holds_for_is_the_students_fault(marked):
    checks = "f = Task(points=1)\n@given(st.integers(1, 9))\ndef test_it(f, x): assume(f(x) > 0)"
    assert marked(checks, "def f(x): return x")("def f(x): return -x").score == 0


def test_a_typo_on_a_branch_that_the_model_never_takes_is_the_authors(marked):
    grade = marked(
        with_fixtures("assert type(y := f()) is int or isclose(y, 2)"), "def f(): return 2"
    )
    with pytest.raises(BrokenCheck, match="NameError"):
        grade("def f(): return 2.0")


@pytest.mark.parametrize(
    ("test", "said"),
    [
        ("def test_more(): assert f() == 1", "takes no task"),
        ("import unittest\nclass More(unittest.TestCase): pass", "is a TestCase"),
    ],
)
def test_no_test_is_silently_left_out(marked, test, said):
    with pytest.raises((BrokenCheck, CourseError), match=said):
        marked(with_fixtures("assert f() == 1") + test, "def f(): return 1")()


def test_a_librarys_assert_shows_both_values_and_their_difference(marked):
    test = with_fixtures("pd.testing.assert_frame_equal(f(), pd.DataFrame({'a': [1], 'b': 2}))")
    grade = marked(test, "def f(): return pd.DataFrame({'a': [1], 'b': 2})")
    feedback = grade("def f(): return pd.DataFrame({'a': [1]})").tasks[0].feedback
    assert "Expected: DataFrame({'a': [1], 'b': [2]})\nThe column 'b' is missing" in feedback


def test_an_object_where_a_number_belongs_is_named(marked):
    grade = marked(with_fixtures("assert f() == pytest.approx(1)"), "def f(): return 1")
    assert "where numbers are needed" in grade("def f(): return np.ones(2).mean").tasks[0].feedback


def test_the_sandbox_cannot_use_its_effects_to_reach_further(tmp_path):
    (folder := tmp_path / "own").mkdir()
    write_files(folder, {"../out": b"x", str(tmp_path / "out"): b"x", "in": b"x", 1: 2})
    assert [path.name for path in tmp_path.rglob("*") if path.is_file()] == ["in"]

    generator = np.random.RandomState(1)
    before, state = pickle.dumps(generator), generator.get_state(legacy=False)
    state["state"]["pos"] = -(10**9)
    Surroundings([generator]).take_on([[state], None, []], None)
    assert pickle.dumps(generator) == before

    assert joined([[1], [2]], (), [[2, 1], [1, 0], "junk"]) == [[1], [2]]
