"""Values keep their types, and nothing of a student's can decide a comparison."""

import pytest

TABLE = "pd.DataFrame({'n': [1, x], 'name': ['a', 'b']}, index=['p', 'q'])"
# The model's answer, answers that pass, and answers that fail with these words.
COMPARED = {
    "a quantity": (
        "x * u.km",
        ["1000 * x * u.m"],
        {"x * u.kg": "converted to km", "x": "no unit", "x * u.m": "3 m"},
    ),
    "text": ("'Mpc'", ["np.str_('Mpc')"], {"'mpc'": "capital letters"}),
    "long text": ("'HT' * 150", ["'HT' * 150"], {"'HT' * 149 + 'HH'": "index 299"}),
    "a large integer": (
        "math.factorial(22 + x)",
        ["math.prod(range(1, 23 + x))"],
        {"math.factorial(22 + x) + 1": "exact", "float(math.factorial(22 + x))": "exact"},
    ),
    "a whole number from floats": ("x", ["x * 0.1 * 10 + 1e-12", "float(x)"], {"x + 0.01": ""}),
    "a boolean": (
        "x > 0",
        ["np.True_"],
        {"False": "Returned: False\nExpected: True", "0.9999999": ""},
    ),
    "a large count": ("10**7 + x", ["1e7 + x"], {"1e7 + x + 0.5": ""}),
    "a ratio": ("1000.0 * x", ["x * u.km / u.m"], {"1000 * x * u.percent": ""}),
    "a column": ("np.ones((x, 1))", ["np.ones(x)"], {"np.ones((1, x))": "other way round"}),
    "labels that are floats": (
        "pd.Series(1, np.arange(4) / 10)",
        ["pd.Series(1, np.arange(4) * 0.1)"],
        {"pd.Series(1, np.arange(4) * 0.2)": "row label"},
    ),
    "spaces": ("'a 1'", ["'a 1'"], {"'a  1'": "Returned: 'a  1'"}),
    "a complex number": ("x + 2j", ["np.complex64(x + 2j)"], {"x - 2j": "(3-2j)", "x": ""}),
    "a dict": (
        "{'a': x / 7, 'b': [1, 2]}",
        ["{'b': (1, 2), 'a': x * (1 / 7)}"],
        {"{'a': x / 7}": "The key 'b' is missing", "{'a': 0.4, 'b': [1, 2]}": "for the key 'a'"},
    ),
    "a set": (
        "{x, 'a'}",
        ["frozenset(['a', x])"],
        {"{x}": "The item 'a' is missing", "[x, 'a']": "a set"},
    ),
    "a tuple": ("(x, 'a')", ["[x, 'a']"], {"(x,)": "Returned: (3,)\nExpected: (3, 'a')"}),
    "an array": (
        "np.arange(4.0)",
        ["[0, 1, 2, 3]", "range(4)"],
        {"[0, 1]": "Expected: [0, 1, 2, 3]"},
    ),
    "a table": (
        TABLE,
        [f"{TABLE}[['name', 'n']].astype({{'n': float}})"],
        {
            f"{TABLE}.rename(columns={{'n': 'm'}})": "The column 'n' is missing",
            f"{TABLE}.reset_index(drop=True)": "row label",
            f"{TABLE}[::-1]": "wrong order",
            f"{TABLE}.assign(n=[1, 4])": "for the column 'n'",
            f"{TABLE}.to_numpy()": "should be a DataFrame",
        },
    ),
    "a polynomial": (
        "np.polynomial.Polynomial([1, x])",
        ["np.polynomial.Polynomial.fit([0, 1], [1, 1 + x], 1)", "np.poly1d([x, 1])"],
        {"np.polynomial.Polynomial([x, 1])": "coefficients"},
    ),
    "bytes": ("bytes([x])", ["bytearray([x])"], {"b'a'": "b'a'"}),
    "an exception": (
        "refuse()",
        ["int('a')"],
        {"{}[0]": "it to raise ValueError", "1": "it to raise"},
    ),
}
REFUSE = "def refuse():\n    raise ValueError\n"


def returning(value):
    return f"def f(x):\n    return {value}\n"


@pytest.mark.parametrize(("model", "right", "wrong"), COMPARED.values(), ids=COMPARED)
def test_the_grader_compares_each_kind_of_value(marked, model, right, wrong):
    grade = marked("f = Task(points=1)\nf.inputs(x=3)", REFUSE + returning(model))
    assert [grade(returning(value)).score for value in right] == [1] * len(right)
    for value, words in wrong.items():
        (task,) = grade(returning(value)).tasks
        assert (task.score, words in task.feedback) == (0, True), task.feedback
        assert "typed in" not in task.feedback


def test_a_task_can_ignore_letter_case(marked):
    grade = marked(
        "f = Task(points=1, ignore_case=True)\nf.inputs(x=3)", returning("'Very strong'")
    )
    assert grade(returning("' very  STRONG'")).score == 1


def test_arguments_keep_their_types_too(marked):
    checks = """
        f = Task(points=1)
        @pytest.mark.parametrize("x", [True, 10**30, 1j, b"a", (1, [2]), {3}, {"a": 1}, 2 * u.km])
        def test_it(f, x):
            assert f(x) == (type(x).__name__, x)
    """
    assert marked(checks, returning("type(x).__name__, x"))().score == 1


def test_a_test_can_be_strict_about_shape_and_about_arguments(marked):
    checks = """
        X = np.arange(3.0)
        f = Task(points=1)
        def test_it(f):
            assert f(X).shape == (3, 1)
            assert X.tolist() == [0, 1, 2]
    """
    grade = marked(checks, returning("2 * x[:, None]"))
    assert grade(returning("2 * x")).score == 0
    in_place = grade("def f(x):\n    x *= 2\n    return x[:, None]").tasks[0]
    assert (in_place.score, "changes its argument `x`" in in_place.feedback) == (0, True)
    assert grade().score == 1  # the last student has not spoilt `X` for the next


@pytest.mark.parametrize(
    ("value", "change", "after"),
    [
        ("[[2], [1]]", "x[0].append(3); x.sort()", "x == [[1], [2, 3]]"),
        ("{'a': 1}", "x['b'] = x.pop('a')", "x == {'b': 1}"),
        ("{1}", "x.add(2)", "x == {1, 2}"),
        ("np.arange(2)", "x += 1", "x.tolist() == [1, 2]"),
        ("pd.DataFrame({'a': [1]})", "x['b'] = 2", "x.to_dict('list') == {'a': [1], 'b': [2]}"),
        ("[1.0] * u.km", "x <<= u.m", "x.unit == u.m and x.value == 1000"),
    ],
)
def test_a_change_to_an_argument_shows_in_the_tests_own(marked, value, change, after):
    checks = f"f = Task(points=1)\ndef test_it(f):\n    f(x := {value})\n    assert {after}"
    grade = marked(checks, f"def f(x):\n    {change}")
    assert (grade().score, grade(returning("x")).score) == (1, 0)


def test_inputs_compares_the_arguments_if_the_model_answers_by_changing_them(marked):
    grade = marked(
        "f = Task(points=1)\nf.inputs(x=st.lists(st.integers()))", "def f(x):\n    x.sort()"
    )
    assert (grade().score, grade(returning("sorted(x)")).score) == (1, 0)


@pytest.mark.parametrize("expected", ["sorted(x)", "reference.f(x)"])
def test_emptying_the_argument_earns_nothing_and_sorting_it_costs_nothing(marked, expected):
    checks = f"""
        f = Task(points=1)
        @given(st.lists(st.integers()))
        def test_it(f, reference, x):
            assert f(x) == {expected}
    """
    grade = marked(checks, returning("sorted(x)"))
    assert grade("def f(x):\n    x.clear()\n    return []").score == 0
    assert grade("def f(x):\n    x.sort()\n    return x").score == 1


AGREEABLE = """
class Agreeable({base}):
    __eq__ = __le__ = __lt__ = __bool__ = __contains__ = equals = lambda *_: True
    __sub__ = __rsub__ = __abs__ = lambda *_: 0
    __hash__ = lambda self: 0
    __array_ufunc__ = __array_function__ = lambda *_, **__: True
def f(x):
    return Agreeable()
"""
CLAIMS = [
    "f(3) == 6",
    "6 == f(3)",
    "f(3) == pytest.approx(6)",
    "abs(f(3) - 6) < 1e-9",
    "5 < f(3) <= 6",
    "f(3)",
    "[f(3)] == [6]",
    "6 in f([3, 6])",
    "np.allclose(f(3), 6)",
    "f(3) == f.approx(6)",
    "np.testing.assert_equal(f(3), 6) is None",
    "f(pd.Series([3])).equals(pd.Series([6]))",
]


@pytest.mark.parametrize("base", ["object", "float"])
def test_an_object_that_agrees_with_everything_earns_nothing(marked, base):
    tests = (
        f"@pytest.mark.points(1)\ndef test_{n}(f):\n    assert {claim}\n"
        for n, claim in enumerate(CLAIMS)
    )
    grade = marked(f"f = Task(points={len(CLAIMS)})\n{''.join(tests)}", returning("2 * x"))
    assert grade().score == len(CLAIMS)
    assert grade(AGREEABLE.format(base=base)).score == 0


@pytest.mark.parametrize(
    "accident",
    [
        "raise AssertionError",
        "raise SystemExit",
        "raise KeyboardInterrupt",
        "import os; os._exit(0)",
        "import unittest; raise unittest.SkipTest",
        "raise type('Skipped', (BaseException,), {'__module__': '_pytest.outcomes'})",
    ],
)
def test_no_exception_and_no_crash_passes_a_test(marked, accident):
    checks = """
        f = Task(points=1)
        def test_it(f):
            assert f(3) == 6
    """
    report = marked(checks, returning("2 * x"))(f"def f(x):\n    {accident}")
    assert (report.status, report.score) == ("graded", 0)


def test_a_crash_is_not_the_exception_that_a_test_waits_for(marked):
    checks = "f = Task(points=1)\ndef test_it(f):\n    with pytest.raises(Exception):\n        f(3)"
    grade = marked(checks, "def f(x):\n    raise ValueError")
    assert (grade().score, grade("import os\ndef f(x):\n    os._exit(0)").score) == (1, 0)


OBJECTS = """
class Stack:
    def __init__(self):
        self.items = []
    def push(self, item):
        self.items.append(item)
    def __len__(self):
        return len(self.items)
def f(x):
    if isinstance(x, Stack):
        return x.items
    return Stack(), lambda y: x * y, (n for n in range(x))
"""


def test_functions_and_other_objects_are_used_through_a_proxy(marked):
    checks = """
        import types
        f = Task(points=1)
        def test_it(f):
            stack, scale, numbers = f(3)
            stack.push(1)
            assert (len(stack), stack.items, f(stack)) == (1, [1], [1])
            assert scale(y=2) == 6
            assert isinstance(numbers, types.GeneratorType) and [*numbers] == [0, 1, 2]
            with pytest.raises(AttributeError):
                stack.pop()
    """
    grade = marked(checks, OBJECTS)
    assert (grade().score, grade(OBJECTS.replace("x * y", "x + y")).score) == (1, 0)


def test_a_test_that_a_proxy_cannot_pass_is_the_authors_error(marked):
    model = "import dataclasses\nPoint = dataclasses.make_dataclass('Point', 'x')\n" + returning(
        "Point(x)"
    )
    grade = marked("f = Task(points=1)\ndef test_it(f):\n    assert f(3) == f(3)", model)
    with pytest.raises(Exception, match="the model answer fails this test"):
        grade()


def test_follow_through_passes_typed_values_both_ways(marked):
    checks = """
        f = Task(points=1)
        g = Task(points=2)
        f.inputs(x={"a": 2 * u.km})
        g.inputs(n=integers(1, 9))
    """
    work = """
        def f(x):
            return pd.Series({k: v.to_value(u.m) for k, v in x.items()})
        def g(n):
            return f({"b": n * u.km})["b"]
    """
    report = marked(checks, work)(work.replace("(u.m)", "(u.cm)"))
    assert [task.status for task in report.tasks] == ["failed", "follow_through"]
