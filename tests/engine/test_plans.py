"""Making calls early, and skipping a test on a reply that has passed, must change no report."""

from bayesgrade.authoring.running import Run

SQUARE = "def f(x):\n    return x * x"
CHECKS = """
f = Task(points=1)

@given(x=st.integers(-50, 50))
def test_it(f, reference, x):
    assert f(x) == reference.f(x)
"""


def count_cases(monkeypatch):
    cases, run = [], Run.case
    monkeypatch.setattr(Run, "case", lambda own, case: cases.append(case) or run(own, case))
    return cases


def test_a_classmate_with_the_same_replies_needs_no_test_run(marked, monkeypatch):
    grade, cases = marked(CHECKS, SQUARE), count_cases(monkeypatch)
    assert grade().score == 1
    assert len(cases) > 50
    cases.clear()
    assert grade("def f(y):\n    return y ** 2").score == 1
    assert cases == []


def test_a_classmate_who_differs_on_one_input_still_fails(marked):
    grade = marked(CHECKS, SQUARE)
    wrong = "def f(x):\n    return x * x + (x == 0)"
    first = grade(wrong)
    assert grade().score == 1
    assert first.score == 0
    assert grade(wrong) == first


def test_an_object_is_not_judged_by_a_classmates_that_looks_the_same(marked):
    checks = CHECKS.replace("f(x) == reference.f(x)", "f(x)() == reference.f(x)()")
    grade = marked(checks, "def f(x):\n    return lambda: x * x")
    assert grade().score == 1
    assert grade("def f(x):\n    return lambda: -1").score == 0


def test_a_second_call_is_made_for_every_student(marked):
    checks = CHECKS.replace("assert f(x)", "assert f(x) == f(x + 1000) - 2000 * x - 10**6")
    grade = marked(checks, SQUARE)
    assert grade().score == 1
    assert grade("def f(x):\n    return x * x if x < 500 else 0").score == 0


def test_every_student_gets_the_notes_that_a_check_leaves(marked):
    checks = CHECKS + "    if not f.judged.notes:\n        f.judged.notes.append('Well done.')\n"
    grade = marked(checks, SQUARE)
    assert [grade().tasks[0].feedback for _ in range(2)] == ["Well done."] * 2


def test_calls_that_share_a_state_are_made_in_their_order(marked):
    checks = """
    push = Task(points=1)

    @given(x=st.integers())
    def test_it(push, x):
        push(x)
        assert push(x + 1) == x
    """
    model = "kept = [0]\ndef push(x):\n    kept.append(x)\n    return kept[-2]"
    assert marked(checks, model)().score == 1


def test_a_crash_on_a_later_input_does_not_hide_an_earlier_wrong_answer(marked):
    checks = "f = Task(points=1)\n@f.property(x=Domain([lambda _, n=n: n for n in range(5)]))\n"
    checks += "def square(f, x):\n    'It is the square.'\n    f(x).expect(x * x)"
    work = "import os\ndef f(x):\n    return os._exit(0) if x == 4 else x * x + (x == 2)"
    assert "f(x=2)" in marked(checks, SQUARE)(work).tasks[0].feedback


def test_a_crash_in_a_fixture_does_not_spoil_the_next_student(marked):
    checks = """
    f = Task(points=1)

    @pytest.fixture(scope="module")
    def nine(f):
        return f(3)

    def test_it(nine):
        assert nine == 9
    """
    grade = marked(checks, SQUARE)
    assert grade("import os\ndef f(x):\n    os._exit(x)").score == 0
    assert grade().score == 1


def test_a_state_is_safe_when_only_later_cases_make_several_calls(marked):
    checks = """
    ticket = Task(points=1)

    @given(count=st.integers(1, 50))
    @example(count=1)
    def test_it(ticket, count):
        first = ticket()
        assert [ticket() - first for _ in range(1, count)] == [*range(1, count)]
    """
    model = "issued = []\ndef ticket():\n    issued.append(0)\n    return len(issued)"
    assert marked(checks, model)().score == 1
