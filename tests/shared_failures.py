"""A small course, and a class in which several students have made one mistake in their own ways."""

from courses import small_course

CHECKS = """
width = Task(points=4)

@given(st.floats(0.5, 9), st.integers(1, 50))
def test_width(width, reference, sigma, count):
    "It is the width of the interval."
    assert width(sigma, count) == pytest.approx(reference.width(sigma, count))
"""
RIGHT = "def width(sigma, count):\n    error = sigma / count**0.5\n    return 2 * 1.96 * error\n"
TOO_WIDE = [
    RIGHT.replace("1.96", "2.576"),
    "def width(s, n):\n    z = 2.576\n    return 2 * z * s / n**0.5\n",
    "import math\n\ndef width(sigma, count):\n    return 2.58 * sigma / math.sqrt(count) * 2\n",
]
NO_ROOT = RIGHT.replace("count**0.5", "count")
TYPED_IN = "def width(sigma, count):\n    return 1.0\n"


def course_in(folder):
    return small_course(folder, CHECKS, RIGHT)
