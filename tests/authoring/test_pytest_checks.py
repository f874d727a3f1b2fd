"""A check is a pytest test, and the student's code stays in the sandbox."""

import pytest

from bayesgrade.core.errors import BrokenCheck, CourseError
from bayesgrade.jobs.one_file import check_path
from bayesgrade.marks.policy import read_policy
from bayesgrade.marks.scheme import Scheme
from bayesgrade.publish import audit
from courses import IMPORTS, small_course
from work import handout_of, write

FIRST_LINE = IMPORTS.count("\n") + 1
COINS = '''
    next_head = Task(points=3, hint="Think of a beta distribution.")

    @pytest.mark.points(1)
    def test_negative_count(next_head):
        """A negative count is refused."""
        with pytest.raises(ValueError):
            next_head(-1, 0)

    @given(heads=st.integers(0, 1000), tails=st.integers(0, 1000))
    def test_any_counts(next_head, reference, heads, tails):
        """It is right for any counts."""
        assert next_head(heads, tails) == pytest.approx(reference.next_head(heads, tails))
'''
REFUSAL = "if heads < 0: raise ValueError('negative')"
RIGHT = "(heads + 1) / (heads + tails + 2)"
MISTAKES = '''
@mistake_in(next_head)
def mode_for_mean(heads, tails):
    """This is the posterior's peak."""
    if heads < 0: raise ValueError
    return heads / max(heads + tails, 1)

@mistake_in(next_head)
def never_refuses(heads, tails):
    """You take any count."""
    return (heads + 1) / (heads + tails + 2)
'''


def coins(answer=RIGHT, refusal=REFUSAL):
    return f"def next_head(heads, tails):\n    {refusal}\n    return {answer}\n"


@pytest.fixture
def on_coins(marked):
    grade = marked(COINS, coins() + MISTAKES)
    return lambda *parts, **options: grade(coins(*parts), **options).tasks[0]


def test_right_work_passes(on_coins):
    assert (on_coins().status, on_coins().score) == ("passed", 3)


def test_a_failed_assert_shows_the_claim_the_call_both_values_and_the_mistake(on_coins):
    task = on_coins("heads / (heads + tails)")
    assert (task.status, task.score, task.mistake) == ("failed", 1, "mode_for_mean")
    assert [tuple(vars(detail).values()) for detail in task.details[:5]] == [
        ("Mistake", "This is the posterior's peak."),
        ("Check", "It is right for any counts."),
        ("Call", "next_head(heads=0, tails=1)"),
        ("Returned", "0"),
        ("Expected", "0.3333333333333333 ± 3.3e-07"),
    ]


@pytest.mark.parametrize(
    ("refusal", "words"),
    [
        ("pass", "Returned: 0\nExpected: it to raise ValueError"),
        ("if heads < 0: raise KeyError", "Expected: it to raise ValueError\nRaised:   KeyError"),
        ("if heads < 0: raise ValeuError", "Raised:   NameError"),
    ],
)
def test_an_exception_must_be_of_the_right_class(on_coins, refusal, words):
    task = on_coins(RIGHT, refusal)
    assert (task.status, task.score) == ("failed", 2)
    assert words in task.feedback


def test_a_mistake_is_named_from_the_calls_of_a_test_with_no_reference(on_coins):
    assert on_coins(RIGHT, "pass").mistake == "never_refuses"


def test_a_students_own_subclass_counts_as_its_base(on_coins):
    assert on_coins(RIGHT, "if heads < 0: raise type('Own', (ValueError,), {})()").score == 3


def test_each_part_that_fails_is_shown(on_coins):
    task = on_coins("heads / 7", "pass")
    assert (task.score, task.feedback.count("Check:")) == (0, 2)


def test_a_policy_scales_a_tests_own_points(marked, tmp_path):
    course = small_course(tmp_path / "own", COINS, coins())
    report = marked(COINS, coins())(coins("0.5"))
    policy = write(tmp_path, {"policy.toml": "[exercises.one]\npoints = { next_head = 12 }"})
    scheme = Scheme.of(read_policy(course, policy / "policy.toml"), course.exercises["one"])
    assert scheme.weighted(report).score == 4


def test_a_test_with_the_reference_is_left_out_of_a_self_check(grade, tmp_path):
    course = handout_of(small_course(tmp_path, COINS, coins()))
    task = grade(coins("0.5"), course=course, self_check=True).tasks[0]
    assert task.feedback == "Untested: Only final grading tests whether it is right for any counts."
    assert grade(coins(RIGHT, "pass"), course=course, self_check=True).tasks[0].status == "failed"


@pytest.mark.parametrize("claim", audit.STEPS)
def test_the_audit_takes_such_a_course(tmp_path, claim):
    assert (
        audit.run_step(small_course(tmp_path, COINS, coins() + MISTAKES), (claim, "one", 0)) == []
    )


DOUBLE = "def double(x):\n    return 2 * x\n"
FEATURES = {
    "parametrize": '''
        @pytest.mark.parametrize(("x", "twice"), [(1, 2), pytest.param(3, 6, id="three")])
        def test_it(double, x, twice):
            assert double(x) == twice''',
    "a fixture that calls the student's function": '''
        @pytest.fixture(scope="module", params=[3, 4])
        def pair(request, double):
            yield request.param, double(request.param)
        def test_it(pair, tmp_path, monkeypatch):
            assert pair[1] == 2 * pair[0]''',
    "a class": '''
        class TestDouble:
            @given(st.integers())
            def test_it(self, double, x):
                assert double(x=x) == x + x''',
    "numpy.testing": '''
        def test_it(double):
            np.testing.assert_allclose(double(np.array([3.0, 4])), [6, 8])''',
    "pandas.testing": '''
        def test_it(double):
            table = pd.DataFrame({"a": [3, 4]}, index=["x", "y"])
            pd.testing.assert_frame_equal(double(table), table + table)''',
    "assume and note": '''
        @given(st.integers())
        @example(0)
        def test_it(double, x):
            assume(x)
            note(str(x))
            assert double(x) / x == 2''',
    "data": '''
        @given(st.data())
        def test_it(double, data):
            assert double(x := data.draw(st.integers())) == 2 * x''',
    "pytest.fail": '''
        def test_it(double):
            if double(3) != 6:
                pytest.fail("Three doubled is six.")''',
    "a skip that the answer brings about": '''
        def test_it(double):
            if double(3) != 6:
                pytest.skip()''',
    "tests that are skipped": '''
        @pytest.mark.skip
        def test_not_yet(double):
            assert double(1) == 7
        @pytest.mark.xfail
        def test_known_to_fail(double):
            assert double(1) == 7
        def test_it(double):
            assert double(3) == 6''',
    "a bare assert in a declared check": '''
        @double.worked_example
        def test_it(f):
            """Three doubled is six."""
            assert f(3).value == 6''',
    "a helper whose name starts with test": '''
        def test_statistic(x):
            return 2 * x
        double.example(3, gives=test_statistic(3), says="Three doubled is six.")''',
}  # fmt: skip


@pytest.mark.parametrize("test", FEATURES.values(), ids=FEATURES)
def test_what_pytest_offers_works(marked, test):
    grade = marked("        double = Task(points=1)" + test, DOUBLE)
    assert grade().score == 1
    wrong = grade(DOUBLE.replace("2 *", "3 *"))
    assert (wrong.score, wrong.review) == (0, [])
    assert "Call:     double(x=" in wrong.tasks[0].feedback


def test_fixtures_come_from_conftest_and_it_goes_into_the_handout(grade, tmp_path):
    conftest = "import pytest\n@pytest.fixture\ndef three():\n    return 3\n"
    checks = "double = Task(points=1)\ndef test_it(double, three):\n    assert double(three) == 6"
    course = handout_of(small_course(tmp_path, checks, DOUBLE, conftest=conftest))
    assert grade(DOUBLE, course=course, self_check=True).tasks[0].status == "passed"


def test_capsys_has_what_the_student_prints(marked):
    checks = """
        greet = Task(points=1)
        def test_it(greet, capsys):
            greet("you")
            assert capsys.readouterr().out == "Hello you\\n"
    """
    grade = marked(checks, "def greet(name):\n    print('Hello', name)")
    assert (grade().score, grade("def greet(name):\n    return 'Hello you'").score) == (1, 0)


@pytest.mark.parametrize(
    ("test", "work", "words"),
    [
        ("assert sum(double([1])) == 2", "[1]", "The left side is 1, and the right is 2."),
        ("n = 6; assert np.isclose(double(3), n)", "7", "Here `n` is 6."),
        ("assert np.isclose(double(3), reference.double(3))", "7", "Returned: 7\nExpected: 6"),
        ("assert double(3) - 6 == 0", "print(2 * x)", "Did you forget `return`?"),
        ("assert double(3) < 7, 'Too large.'", "9", "Expected: less than 7\nToo large."),
        ("assert double((1,)) == (1, 1)", "[1, 1]", "That is a list, and it should be a tuple."),
        ("assert double([*range(50)]) == [*range(50)] * 2", "x + x[::-1]", "element [50]"),
    ],
)
def test_feedback_says_what_the_values_were(marked, test, work, words):
    grade = marked(f"double = Task(points=1)\ndef test_it(double, reference):\n    {test}", DOUBLE)
    assert words in grade(f"def double(x):\n    return {work}").tasks[0].feedback


@pytest.mark.parametrize(
    ("test", "said"),
    [
        ("def test_it(double):\n    assert double(3) == sixx", "line {2}: NameError"),
        ("def test_it(double):\n    assert double(3) == 7", "line {2}: the model answer fails"),
        ("def test_it(double):\n    assert double(3, 4) == 6", "line {2}: TypeError"),
        ("def test_it(double, tabel):\n    assert double(3) == 6", "line {1}: .*`tabel`"),
        ("def test_it(double):\n    assert double(x for x in 'a')", "line {2}: an argument"),
        ("def test_it(double):\n    assert 2 * 3 == 6", "line {1}: .*never uses double"),
        ("def test_it(double):\n    pytest.importorskip('absent')", "line {1}: .*skipped"),
        ("double.example(3, gives=object(), says='.')", "line {1}: .*compare an object for double"),
    ],
)
def test_an_error_in_a_test_is_the_graders_and_has_its_place(marked, test, said):
    with pytest.raises(BrokenCheck, match="one.py, " + said.format(*range(FIRST_LINE, 99))):
        marked(f"double = Task(points=1)\n{test}", DOUBLE)()


def test_such_an_error_gives_no_mark_and_is_not_tried_again(tmp_path, monkeypatch):
    checks = "double = Task(points=1)\ndef test_it(double):\n    open(LOG, 'a').write('.'); 1 / 0"
    log = write(tmp_path, {"log": "", "work/one.py": DOUBLE}) / "log"
    course = small_course(tmp_path / "course", f"LOG = {str(log)!r}; {checks}", DOUBLE)
    report = check_path(course, tmp_path / "work/one.py")
    assert (report.status, report.score, report.flags[0].code) == (
        "grader_error",
        None,
        "course_error",
    )
    assert f"one.py, line {FIRST_LINE + 2}: ZeroDivisionError" in report.notes[0]
    assert log.read_text() == "..."  # to plan its call, for the student, and for the model answer


@pytest.mark.parametrize(
    ("test", "said"),
    [
        ("def test_it(doubel):\n    pass", "line {1}: test_it takes `doubel`, which is no task"),
        ("@pytest.mark.points(2)\ndef test_it(double):\n    pass", "line {1}: .*more than its 1"),
        ("@pytest.mark.points\ndef test_it(double):\n    pass", "line {1}: `points` needs a"),
        ("async def test_it(double):\n    pass", "line {1}: a test cannot be `async`"),
        ("double.inputs(x=columns(1, 5, x=floats(0, 1)))", "line {1}: double.inputs has several"),
        ("double.inputs(floats(0, 1))", "line {1}: double.inputs has a domain with no name"),
    ],
)
def test_an_error_that_can_be_seen_at_once_stops_the_course(tmp_path, test, said):
    with pytest.raises(CourseError, match="one.py, " + said.format(*range(FIRST_LINE, 99))):
        small_course(tmp_path, f"double = Task(points=1)\n{test}", DOUBLE).verify()


def test_a_test_that_takes_two_tasks_charges_only_the_faulty_one(marked):
    checks = """
        double = Task(points=1)
        half = Task(points=2)
        double.example(3, gives=6, says="Three doubled is six.")
        def test_it(half, double):
            assert half(double(5)) == 5
    """
    half = "def half(x):\n    return x / 2\n"
    grade = marked(checks, DOUBLE + half)
    for other in (DOUBLE.replace("2 *", "3 *"), ""):
        assert [task.score for task in grade(other + half).tasks] == [0, 2]
    assert grade(DOUBLE + half.replace("2", "3")).score == 1
