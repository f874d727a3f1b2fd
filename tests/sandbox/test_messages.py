"""Nothing that a child says can crash the trusted process, or earn a mark."""

import io

import numpy as np
import pandas as pd
from astropy import units
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from bayesgrade.core import codec
from bayesgrade.core.errors import Failure
from bayesgrade.core.settings import Settings
from bayesgrade.engine import marking
from bayesgrade.feedback import text
from bayesgrade.sandbox.loads import Submitted
from bayesgrade.sandbox.process import Child
from bayesgrade.sandbox.session import Session
from work import WITH_FUNCTIONS

WORDS = ["answered", "returned", "raised", "ask", "loaded", "running", "update", "aic", "\ud800"]
ODD = [
    10**400,
    1e308,
    float("nan"),
    1j,
    {"a": 1},
    {2},
    object(),
    KeyError(),
    pd.DataFrame([[1]]),
    7 * units.m,
]
values = st.recursive(
    st.sampled_from([*WORDS, *ODD, None, True, 0, 1, 2, 3, -1, 0.5])
    | st.lists(st.integers(0, 3), max_size=3).map(np.ones),
    lambda inner: st.lists(inner, max_size=4) | st.tuples(inner, inner),
    max_leaves=8,
)
words, changes = (
    st.sampled_from(WORDS),
    st.lists(st.tuples(st.integers(0, 2), values).map(list) | values, max_size=2),
)
errors = st.sampled_from(
    [ValueError("x"), AssertionError(), SystemExit(), KeyboardInterrupt(), None]
)
raised = st.tuples(errors, words, words, st.lists(values, max_size=2), words, values).map(list)
messages = st.binary(max_size=40) | st.one_of(
    st.tuples(st.just("returned"), values, changes, words),
    st.tuples(st.just("raised"), raised, changes, words),
    st.tuples(st.just("ask"), words, st.lists(values, max_size=3), st.lists(values, max_size=2)),
    st.tuples(words, values, values, values),
).map(lambda message: codec.encode([*message], keep=lambda value: 0))


class Babbler:
    """A child that loads, and then says just what it was told to."""

    status, last_size, closing_time = None, 0, float("inf")

    def __init__(self, data):
        self.data, self.stream = data, io.BytesIO()
        self.allow = self.charge = self.settle = self.close = lambda *_: None
        self.clock = self.used = float

    def send(self, kind, *details):
        if kind == "describe":
            self.stream = io.BytesIO(codec.encode(["described", {}]))
        if kind == "load":
            self.stream = io.BytesIO(codec.encode(["loaded", [], {}, {}]) + self.data)

    receive, decoded = Child.receive, Child.decoded

    def receive_whole(self):
        try:
            return b"".join(codec.next_message(self.stream.read))
        except (codec.Junk, EOFError):
            self.reject()

    def reject(self):
        raise Failure("junk")


@settings(max_examples=150, suppress_health_check=[HealthCheck.nested_given])
@given(said=st.lists(messages, max_size=3), exercise=st.sampled_from(list(WITH_FUNCTIONS.values())))
def test_nothing_that_a_child_says_crashes_the_grader_or_passes(said, exercise):
    files = Submitted("work.py", {}, {}, {})
    session = Session(lambda: Babbler(b"".join(said) * 30), exercise, files, Settings())
    report = marking.grade(exercise, session, seed=0)
    assert report.score == 0
    assert text.render(report).encode()
