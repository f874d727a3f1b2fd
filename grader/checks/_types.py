"""Short names for annotations."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

T = TypeVar("T")

Array = NDArray[np.float64]
Random = np.random.RandomState
Draw = Callable[[Random], T]
Reference = Callable[..., Any]
