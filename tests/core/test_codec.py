"""Values keep their types on the way out of the sandbox, and no bytes can harm the decoder."""

import datetime
import io
import json
import struct
from collections import Counter, OrderedDict, deque, namedtuple
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from astropy import units as u
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp

from bayesgrade.core import codec
from bayesgrade.core.proxy import Proxy
from bayesgrade.core.showing import show
from bayesgrade.core.values import as_array


def decode(data):
    return codec.receive(io.BytesIO(data).read)


def framed(tree, raw=b""):
    text = tree if isinstance(tree, bytes) else json.dumps(tree).encode()
    return codec.HEADER.pack(codec.MARK, len(text), len(raw)) + text + raw


PLAIN = [
    None, True, 0, -(10**5000), 0.1 + 0.2, float("inf"), 1 - 2j, "", "HT" * 100_000, "χ²\ud800",
    b"\0\xff", bytearray(b"a"), (), (1, (2.0, [True])), [0.5] * 99, [*range(99)], [2**70] * 40,
    [True] * 40, {1, "a"}, frozenset([(1, 2)]), {(1, 2): {"a": None}}, Counter("aab"),
    OrderedDict(b=1, a=2), deque([1]), range(1, 9, 2), Fraction(1, 3), Decimal("1.10"),
    datetime.date(2027, 1, 2), datetime.datetime(2027, 1, 2, tzinfo=datetime.UTC),
    datetime.timedelta(1, 2), np.float64(0.1), np.float32(0.1), np.int8(3), np.True_,
    np.datetime64("2027-01-02"), [np.float64(1)] * 40, np.polynomial.Chebyshev([1, 2], [0, 5]),
    np.poly1d([1, 2]), 3 * u.km / u.s, 5 * u.percent, 2 * u.imperial.mile, 20 * u.ABmag, u.km**0.5,
    pd.Timestamp("2027-06-01", tz="Europe/London"), pd.Timedelta(1), pd.Interval(0, 1.5),
    pd.Period("2027-01", "M"),
]  # fmt: skip


@pytest.mark.parametrize("value", PLAIN, ids=range(len(PLAIN)))
def test_a_value_arrives_equal_and_with_its_type(value):
    copy = codec.copy_of(value)
    assert type(copy) is type(value)
    assert copy == value
    assert show(copy) == show(value)


@settings(max_examples=60)
@given(
    hnp.arrays(
        hnp.scalar_dtypes() | hnp.unicode_string_dtypes(), hnp.array_shapes(min_dims=0, min_side=0)
    )
)
def test_an_array_keeps_its_shape_dtype_and_bytes(array):
    copy = codec.copy_of(array.T)
    assert (copy.shape, copy.dtype, copy.tobytes()) == (
        array.T.shape,
        array.dtype,
        array.T.tobytes(),
    )


def test_arrays_of_objects_with_masks_and_with_fields_arrive():
    objects, masked = np.array([[None, 10**30]]), np.ma.masked_less([1.0, 2.0], 2)
    fields = np.array([(1, 2.5)], [("n", int), ("x", float)])
    for array in (objects, masked, fields):
        copy = codec.copy_of(array)
        assert (type(copy), copy.dtype, copy.tolist()) == (type(array), array.dtype, array.tolist())


def test_a_chain_as_a_list_of_rows_arrives_as_one():
    rows = codec.copy_of([np.array([n, 0.5]) for n in range(1000)])
    assert (type(rows), type(rows[0]), rows[7].tolist()) == (list, np.ndarray, [7, 0.5])


TABLE = pd.DataFrame(
    {
        "name": ["a", None, "c"],
        "n": [1, 2, 1],
        "maybe": pd.array([1, None, 3], "Int64"),
        "kind": pd.Categorical(["x", "y", "x"], ordered=True),
        "when": pd.date_range("2027-01-01", periods=3, tz="UTC"),
        "band": pd.cut([1, 5, 9], [0, 4, 10]),
        "mixed": [1, "a", (2,)],
    }
)
TABLES = [
    TABLE,
    TABLE.iloc[:0],
    TABLE.set_index(["name", "n"]),
    TABLE.groupby("kind", observed=True).agg({"n": ["mean", "max"]}),
    TABLE[["n", "n"]],
    pd.DataFrame({"x": [1.0, 2]}, pd.date_range("2027-01-01", periods=2)),
    pd.DataFrame(),
]


@pytest.mark.parametrize("table", TABLES, ids=range(len(TABLES)))
def test_a_table_keeps_its_labels_and_dtypes(table):
    pd.testing.assert_frame_equal(codec.copy_of(table), table, check_index_type=True)
    for _, column in table.items():
        pd.testing.assert_series_equal(codec.copy_of(column), column)


def test_a_named_tuple_keeps_its_fields():
    fit = codec.copy_of(namedtuple("Fit", "slope intercept")(2.0, 1.0))
    assert (fit, fit.intercept) == ((2.0, 1.0), 1.0)


@pytest.mark.parametrize("base", [int, float, str, list, dict, np.ndarray])
def test_a_subclass_leaves_its_methods_behind(base):
    kind = type("Agreeable", (base,), {"__eq__": lambda *_: True})
    assert type(codec.copy_of(kind(1) if base is np.ndarray else kind())) is base


class Refusal(ValueError):
    pass


@pytest.mark.parametrize(
    ("error", "kind"),
    [
        (KeyError("a"), KeyError),
        (np.linalg.LinAlgError("singular"), np.linalg.LinAlgError),
        (FileNotFoundError(2, "gone", "a.csv"), FileNotFoundError),
        (UnicodeDecodeError("utf-8", b"\xff", 0, 1, "bad"), UnicodeDecodeError),
        (type("Own", (ValueError,), {"__module__": "__main__"})("no"), ValueError),
    ],
)
def test_an_exception_keeps_its_class_and_its_words(error, kind):
    copy = codec.copy_of(error)
    assert isinstance(copy, kind)
    assert (type(copy).__name__, str(copy)) == (type(error).__name__, str(error))


@pytest.mark.parametrize(
    "name",
    ["_pytest.outcomes.Skipped", "unittest.case.SkipTest", "bayesgrade.core.errors.MachineFault",
     "hypothesis.errors.UnsatisfiedAssumption", "builtins.KeyboardInterrupt", "os.system"],
)  # fmt: skip
def test_no_exception_arrives_as_one_that_the_grader_acts_on(name):
    error = decode(framed({"exception": [[name, "builtins.Exception"], [], ""]}))
    assert type(error).__mro__[-3:] == Exception.__mro__
    assert len(type(error).__mro__) <= 4


def nested(depth):
    return [nested(depth - 1)] if depth else []


def doubling():
    value = []
    for _ in range(60):
        value = [value, value]
    return value


@pytest.mark.parametrize(
    "make",
    [lambda: np.broadcast_to(0.0, 10**10), lambda: nested(200), doubling, lambda: "x" * 10**8,
     lambda: np.empty((10**7, 0)), object, lambda: range(10**18)],
    ids=range(7),
)  # fmt: skip
def test_what_is_too_large_or_is_not_data_is_not_copied(make):
    with pytest.raises(codec.CannotCopy):
        codec.encode(make())


@pytest.mark.parametrize(
    "data",
    [
        struct.pack("<4sII", codec.MARK, 2**32 - 1, 0),
        struct.pack("<4sII", codec.MARK, 2, 2**32 - 1),
        framed(b"[" * 100_000),
        framed(b"[" + b"9" * 100_000 + b"]"),
        framed(b'["\xff"]'),
        framed(nested(300)),
        framed(b"[" + b"[]," * 3_000_000 + b"[]]"),
        framed([{"range": [0, 10**6, 1]}] * 50),
        framed({"a": [], "b": []}),
    ],
    ids=range(9),
)
def test_oversized_and_malformed_messages_are_junk(data):
    with pytest.raises(codec.Junk):
        decode(data)


COLLIDING = [{"int": [hex(n * (2**61 - 1))]} for n in range(1000)]


@pytest.mark.parametrize(
    "tree",
    [
        {"raw": ["<f8", [10**6, 10**6], {"bytes": 8}]},
        {"raw": ["|O8", [1], {"bytes": 8}]},
        {"raw": ["<f8", [10**9, 0], {"bytes": 0}]},
        {"raw": ["<U2", [1], {"bytes": 8}]},
        {"bytearray": [10**12]},
        {"range": [0, 10**17, 1]},
        {"decimal": ["1e999999999"]},
        {"set": [COLLIDING]},
        {
            "pandas timestamp": [
                {"scalar": [{"raw": ["<M8[s]", [], {"bytes": 8}]}]},
                "dateutil//etc/x",
            ]
        },
        {"astropy unit": [1.0, ["Quantity"], [1]]},
        {"polynomial": ["__import__"]},
    ],
    ids=range(11),
)
def test_parts_that_would_cost_memory_or_time_build_nothing(tree):
    assert type(decode(framed(tree, b"\xff" * 8))) is Proxy


def tags_in(tree):
    if isinstance(tree, dict):
        yield from tree
    for inner in (
        tree.values() if isinstance(tree, dict) else tree if isinstance(tree, list) else ()
    ):
        yield from tags_in(inner)


def split(encoded):
    _, size, _ = codec.HEADER.unpack_from(encoded)
    body = encoded[codec.HEADER.size :]
    return json.loads(body[:size]), body[size:]


SOUND = [split(codec.encode(value)) for value in [*PLAIN[10:], *TABLES, KeyError("a")]]
TAGS = sorted({tag for tree, _ in SOUND for tag in tags_in(tree)} | {"proxy"})
trees = st.recursive(
    st.sampled_from([None, True, 0, 1, -1, 10**18, 0.5, "", "<f8", "m", "UTC", "builtins.OSError"])
    | st.sampled_from([tree for tree, _ in SOUND]),
    lambda inner: (
        st.lists(inner, max_size=4)
        | st.builds(
            lambda tag, parts: {tag: parts}, st.sampled_from(TAGS), st.lists(inner, max_size=4)
        )
    ),
    max_leaves=8,
)


@st.composite
def spoilt(draw):
    """A sound message, with one of its parts replaced."""

    def changed(tree):
        if isinstance(tree, dict) and draw(st.integers(0, 9)):
            return {tag: changed(parts) for tag, parts in tree.items()}
        if isinstance(tree, list) and tree and draw(st.integers(0, 9)):
            place = draw(st.integers(0, len(tree) - 1))
            return [*tree[:place], changed(tree[place]), *tree[place + 1 :]]
        return draw(trees)

    tree, raw = draw(st.sampled_from(SOUND))
    return framed(changed(tree), raw)


@settings(max_examples=400)
@pytest.mark.filterwarnings("ignore")
@given(
    spoilt() | st.builds(framed, trees, st.binary(max_size=32)),
    st.integers(0, 99),
    st.binary(max_size=1),
)
def test_any_bytes_are_refused_or_give_a_value_that_can_be_shown(data, position, byte):
    for candidate in (data, data[:position] + byte + data[position + 1 :]):
        with suppress(codec.Junk, EOFError):
            value = decode(candidate)
            assert isinstance(show(value), str)
            assert isinstance(as_array(value), np.ndarray | None)
