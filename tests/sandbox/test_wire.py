"""No bytes from a child can crash the trusted process, or earn a mark."""

import io
import json
import struct
from contextlib import suppress
from functools import partial

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from bayesgrade.core.errors import Failure
from bayesgrade.core.settings import Settings
from bayesgrade.engine import marking
from bayesgrade.feedback import text
from bayesgrade.sandbox import wire
from bayesgrade.sandbox.loads import Submitted
from bayesgrade.sandbox.session import Session
from work import WITH_FUNCTIONS


def decode(data):
    return wire.receive(io.BytesIO(data).read)


def framed(value, payload=b""):
    body = value if isinstance(value, bytes) else json.dumps(value).encode()
    return wire.FRAME.pack(wire.MARK, len(body), len(payload)) + body + payload


def test_values_arrive_exactly():
    array = np.array([[0.1, np.inf], [-0.0, 1e-300], [3, 4]]).T
    _, first, raw, second, number = decode(wire.encode(["x", array, b"\0", array[0], 0.1 + 0.2]))
    assert (first.tolist(), raw, second.tolist()) == (array.tolist(), b"\0", array[0].tolist())
    assert number == 0.1 + 0.2


@pytest.mark.parametrize(
    "data",
    [
        struct.pack("<4sII", wire.MARK, 2**32 - 1, 0),
        struct.pack("<4sII", wire.MARK, 2, 2**32 - 1),
        framed(b"[" * 100_000),
        framed(b"[" + b"9" * 100_000 + b"]"),
        framed(b'["\xff"]'),
        framed([{"$array": [0, 10**6, 10**6]}]),
        framed([{"$array": [0, 1]}] * 2, bytes(8)),
        framed([{"$array": [0, 0, *[10**6] * 20]}]),
    ],
    ids=range(8),
)
def test_oversized_and_malformed_messages_are_junk(data):
    with pytest.raises(wire.Junk):
        decode(data)


WORDS = [
    "answered",
    "returned",
    "raised",
    "ask",
    "loaded",
    "running",
    "passed",
    "update",
    "aic",
    "\ud800",
]
TAGS = ["$array", "$bytes", "$Unsupported", "$Callback", "update"]
values = st.recursive(
    st.sampled_from([*WORDS, None, True, 0, 1, 2, 3, -1, 10**400, 0.5, 1e308, float("nan")]),
    lambda inner: (
        st.lists(inner, max_size=4) | st.dictionaries(st.sampled_from(TAGS), inner, max_size=1)
    ),
    max_leaves=8,
)
arrays = st.lists(st.integers(0, 3), max_size=3).map(np.ones)
messages = st.one_of(
    st.binary(max_size=40),
    st.builds(framed, st.binary(max_size=20)),
    st.builds(framed, values, st.binary(max_size=24)),
    st.builds(
        lambda v, changes: framed(["returned", v, changes, ""]),
        values,
        st.lists(values, max_size=2),
    ),
    st.builds(lambda a: wire.encode(["returned", a, [[0, a]], ""]), arrays),
    st.builds(
        lambda word, where: framed(["raised", [word, word, where, word], True, word]),
        st.sampled_from(WORDS),
        st.lists(values, max_size=2),
    ),
    st.builds(
        lambda name, v: framed(["ask", name, v]),
        st.sampled_from(WORDS),
        st.lists(values, max_size=3),
    ),
    st.builds(lambda *parts: framed(list(parts)), st.sampled_from(WORDS), values, values, values),
)


@settings(max_examples=300)
@given(data=messages, position=st.integers(0, 99), byte=st.integers(0, 255))
def test_any_bytes_decode_to_a_list_or_are_refused(data, position, byte):
    for candidate in (data, data[:position] + bytes([byte]) + data[position + 1 :]):
        with suppress(wire.Junk, EOFError):
            assert isinstance(decode(candidate), list)


class Babbler:
    """A child that loads, and then says just what it was told to."""

    status, last_size, closing_time = None, 0, float("inf")

    def __init__(self, data):
        self.data, self.stream = data, io.BytesIO()
        self.allow = self.charge = self.settle = self.close = lambda *_: None
        self.clock = self.used = float

    def send(self, kind, *details):
        replies = {
            "describe": framed(["described", {}]),
            "load": framed(["loaded", [], {}, {}]) + self.data,
        }
        if kind in replies:
            self.stream = io.BytesIO(replies[kind])

    def receive(self):
        try:
            return wire.receive(self.stream.read)
        except (wire.Junk, EOFError):
            self.reject()

    def reject(self):
        raise Failure("junk")


@settings(max_examples=150, suppress_health_check=[HealthCheck.nested_given])
@given(said=st.lists(messages, max_size=3), exercise=st.sampled_from(list(WITH_FUNCTIONS.values())))
def test_nothing_that_a_child_says_crashes_the_grader_or_passes(said, exercise):
    start = partial(Babbler, b"".join(said) * 30)
    session = Session(
        start,
        exercise.functions(),
        exercise.seconds(),
        Submitted("work.py", {}, {}, {}),
        Settings(),
    )
    report = marking.grade(exercise, session, seed=0)
    assert report.score == 0
    assert text.render(report).encode()
