"""All that a course is written with. Start with `docs/tutorials/new-exercise.md`."""

import io
import sys

from bayesgrade.authoring.domains import Domain, arrays, columns, floats, grids, integers, one_of
from bayesgrade.authoring.function import Function
from bayesgrade.authoring.mistakes import mistake_in
from bayesgrade.authoring.posterior import Posterior
from bayesgrade.authoring.result import Result
from bayesgrade.authoring.result_task import ResultTask
from bayesgrade.authoring.samplers import expect_samples
from bayesgrade.authoring.task import Task
from bayesgrade.authoring.trial import StudentFunction
from bayesgrade.core.errors import Failure
from bayesgrade.core.report import Plot

__all__ = ["Task", "arrays", "columns", "data_file", "floats", "grids", "integers", "mistake_in"]
__all__ += ["Domain", "ResultTask", "one_of"]
# For checks of your own.
__all__ += ["Failure", "Function", "Plot", "Posterior", "Result", "expect_samples"]
__all__ += ["StudentFunction"]


def data_file(name: str) -> io.BytesIO:
    """Open a file in the course's `data` folder, for reading as bytes.

    Use this in place of a path, because a worker may have the course only in memory.
    """
    module = sys._getframe(1).f_globals["__spec__"]
    return io.BytesIO(module.loader.get_data(f"{module.loader_state}data/{name}"))
