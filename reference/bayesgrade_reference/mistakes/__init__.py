"""Known mistakes, in a module for each exercise. Those with `_` are in steps that tasks share.

A mistake's docstring is what the student reads. It explains the misconception, and must not give
the solution. Where its arithmetic breaks down, a mistake returns nan and does not raise.
"""

from collections.abc import Callable
from typing import Any

Answer = Callable[..., Any]
