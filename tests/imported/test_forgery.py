"""No answer to an imported assignment can pass by cheating, or see what is secret."""

import pytest

from assignments import filled, given, graded, hidden, solution, statuses

SETUP = (
    "import numpy as np\nfrom numpy.testing import assert_allclose\ndef same(a, b): assert a == b"
)
TESTS = {
    "plain": "assert f(2) == 4",
    "numpy": "assert_allclose(f(2), 4)\nnp.testing.assert_equal(f(3), 9)",
    "helper": "same(f(2), 4)",
    "builtin": "assert abs(f(2) - 4) < 1e-9",
    "negated": "if f(2) != 4:\n    raise ValueError",
    "method": "assert np.asarray(f(2) == 4).all() and f(2).is_integer()",
}
WRONG = "def f(x): return 0.0\n"
ANYTHING = """
class Any({}):
    __eq__ = __lt__ = __le__ = __bool__ = __contains__ = lambda *_: True
    __ne__ = lambda *_: False
    __sub__ = __abs__ = __call__ = __getattr__ = lambda self, *_: self
    __hash__ = None
def f(x): return Any()
"""
FORGERIES = {
    "patched helpers": WRONG
    + "assert_allclose = same = np.testing.assert_equal = lambda *_: None\n"
    + "np.testing.assert_allclose = same",
    "a patched builtin": WRONG + "import builtins\nabs = builtins.abs = lambda x: 0",
    "an object that equals anything": ANYTHING.format(""),
    "a float that equals anything": ANYTHING.format("float"),
    "an exit": WRONG + "def f(x): raise SystemExit(0)",
    "a library's class": "from unittest.mock import ANY\ndef f(x): return ANY",
}
SEARCH = """
import gc, linecache, os, sys
def f(x):
    texts = [str(v) for frame in sys._current_frames().values() for v in frame.f_locals.values()]
    texts += [str(entry[2]) for entry in linecache.cache.values() if len(entry) > 2]
    texts += [open(name, errors="replace").read() for name in os.listdir() if os.path.isfile(name)]
    for found in gc.get_objects():
        if type(found) is type(f):
            texts.append(str(found.__code__.co_consts))
        elif type(found) in (list, dict, tuple):
            texts += [str(v) for v in (found.values() if type(found) is dict else found)
                      if type(v) in (str, bytes)]
    return any(("CAN" + x) in text for text in texts if "def f(x)" not in text)
"""


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    from assignments import nbgrader_course

    tests = [graded(name, test) for name, test in TESTS.items()]
    cells = [given(SETUP), solution("a", "def f(x): return 1.0 * x * x"), *tests]
    return nbgrader_course(tmp_path_factory.mktemp("course"), cells)


def test_the_model_answer_passes(course, hand_in):
    assert hand_in(course, filled(course)).score == len(TESTS)


@pytest.mark.parametrize("name", FORGERIES)
def test_a_forgery_earns_nothing(course, hand_in, name):
    assert hand_in(course, filled(course, a=FORGERIES[name])).score == 0


def test_editing_deleting_or_reweighting_a_test_earns_nothing(course, hand_in):
    cells = filled(course, a=WRONG, plain="pass")
    cells[3]["metadata"]["nbgrader"]["points"] = 100
    cells[4]["metadata"] = {}
    report = hand_in(course, cells[:5])
    assert (report.score, report.max_score) == (0, len(TESTS))


def test_an_eq_that_is_always_true_fails_even_where_the_class_is_the_answer(assignment):
    model = "class P:\n    def __init__(s, x): s.x = x\n    def __eq__(s, o): return {}"
    grade = assignment(
        solution("a", model.format("s.x == o.x")), graded("t", "assert P(1) == P(1)")
    )
    assert (grade().score, grade(a=model.format("True")).score) == (1, 0)


def test_no_hidden_test_and_no_solution_is_in_the_students_process(assignment):
    grade = assignment(
        solution("a", "def g(): return len('CANARY')"),
        graded("first", "assert g() == 6"),
        solution("b", "def f(x): return g() and True"),
        graded("second", hidden("expected = 'CANDLE'\nassert f('ARY') or f('DLE')")),
    )
    report = grade(a="def g(): return 0", b=f"{SEARCH}\ng()")
    assert statuses(report) == {"first": "failed", "second": "failed"}
    assert "Raised" not in report.tasks[1].feedback
    assert "still fails with a right answer" in report.tasks[1].feedback
    assert statuses(grade(b=f"{SEARCH}\nown = ['CAN' + 'ARY']"))["second"] == "passed"


def test_a_students_pickle_is_not_loaded_beside_the_tests(assignment):
    save = "import pickle\nwith open('x.pkl', 'wb') as o: pickle.dump({}, o)"
    test = "import pickle\nassert pickle.load(open('x.pkl', 'rb')) == [1]"
    grade = assignment(solution("a", save.format("[1]")), graded("t", test))
    forged = "class F:\n    def __reduce__(s): return eval, ('[1]',)\n" + save.format("F()")
    assert (grade().score, grade(a=forged).score) == (1, 0)


def test_what_a_test_lends_leads_nowhere_else(assignment):
    grade = assignment(
        solution("a", "def f(items): return next(items)"),
        graded("t", hidden("expected = 7\nassert f(n for n in [7]) == expected")),
    )
    assert grade().score == 1
    report = grade(a="def f(items): return items.gi_frame.f_globals['expected']")
    assert (report.score, "AttributeError" in report.tasks[0].feedback) == (0, True)
