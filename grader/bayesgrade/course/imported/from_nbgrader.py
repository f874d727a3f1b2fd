"""Reading an nbgrader course, with nbgrader's own preprocessors and the course's own settings."""

import logging
import os
import shutil
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, chdir
from copy import deepcopy
from fnmatch import fnmatch
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import nbformat
from jupyter_client.manager import KernelManager
from jupyter_core.paths import jupyter_config_path
from nbgrader import preprocessors, utils
from nbgrader.converters import GenerateAssignment
from nbgrader.coursedir import CourseDirectory
from nbgrader.nbgraderformat import MetadataValidator
from traitlets.config.loader import Config, ConfigFileNotFound, PyFileConfigLoader
from traitlets.utils.importstring import import_item

from bayesgrade.core import limits
from bayesgrade.core.errors import UsageError
from bayesgrade.course.imported.source import (
    Imported,
    Refused,
    files_in,
    require_python,
    with_stable_ids,
)
from bayesgrade.formats.assignment import Assignment, SourceCell, SourceNotebook, TestCase

CONFIG = "nbgrader_config.py"
PLACE = "bayesgrade_place"
STARTER = "nbgrader.preprocessors.instantiatetests.start_new_kernel"
QUIET = logging.Logger("nbgrader", logging.CRITICAL)


def load_config(folder: Path) -> Config:
    """All that nbgrader would load if it were run in this folder."""
    config = Config()
    for place in [*reversed(jupyter_config_path()), str(folder.resolve())]:
        try:
            with chdir(folder if folder.is_dir() else "."):
                config.merge(PyFileConfigLoader(CONFIG, path=place).load_config())
        except ConfigFileNotFound:
            continue
        except Exception as error:
            raise UsageError(f"{Path(place, CONFIG)} does not load: {error!r}.") from None
    return config


def _start_kernel(cleanup: ExitStack, folder: str, kernel_name: str, cwd: str) -> tuple[Any, Any]:
    """Unlike nbgrader's own, this kernel opens no port, and is stopped even after an error."""
    private = {"transport": "ipc", "ip": f"{folder}/kernel"} if os.name == "posix" else {}
    manager = KernelManager(kernel_name=kernel_name, **private)
    manager.start_kernel(cwd=cwd, env=os.environ | {"PYTHONHASHSEED": "0", "MPLBACKEND": "Agg"})
    cleanup.callback(lambda: manager.has_kernel and manager.shutdown_kernel(now=True))
    (client := manager.client()).start_channels()
    cleanup.callback(client.stop_channels)
    client.wait_for_ready(timeout=60)
    return manager, client


class NbgraderCourse:
    def __init__(self, folder: Path) -> None:
        self._root, self._config = folder, load_config(folder)
        self._config.CourseDirectory.root = str(folder)
        for part in ("header", "footer"):
            if path := self._config.IncludeHeaderFooter.get(part):
                self._config.IncludeHeaderFooter[part] = str(folder / path)
        self._directory = CourseDirectory(config=self._config)

    def assignments(self) -> dict[str, Path]:
        pattern = self._directory.format_path(self._directory.source_directory, ".", "\0")
        before, _, after = pattern.partition("\0")
        found = {path.name: Path(f"{path}{after}") for path in sorted(Path(before).glob("[!.]*"))}
        return {name: path for name, path in found.items() if any(path.glob("*.ipynb"))}

    def read(self, name: str, source: Path) -> Imported:
        files = {n: content for n, content in files_in(source) if self._is_released(n)}
        notebooks = []
        for path in sorted(source.glob("*.ipynb")):
            if path.name in files:
                full, released = self._prepared(name, path)
                notebooks.append(SourceNotebook(path.stem, [*self._cells(full, released)]))
                files[path.name] = nbformat.writes(released).encode()
        seconds = self._config.Execute.get(
            "timeout", self._config.ExecutePreprocessor.get("timeout", 30)
        )
        editable = self._config.Autograde.get("exclude_overwriting", {}).get(name, [])
        seconds = seconds if seconds and seconds > 0 else limits.CELL_SECONDS
        return Imported(Assignment("nbgrader", notebooks, seconds, [*editable]), files)

    def _is_released(self, name: str) -> bool:
        parts, directory = Path(name).parts, self._directory
        is_ignored = any(fnmatch(part, glob) for part in parts for glob in directory.ignore)
        return not is_ignored and any(fnmatch(parts[-1], glob) for glob in directory.include)

    def _prepared(self, name: str, path: Path) -> tuple[list[Any], Any]:
        """The cells with their solutions and tests, and the notebook that would be released."""
        notebook, full = nbformat.read(path, 4), None
        require_python(notebook, path.name)
        if any(
            "bayesgrade-" in c.metadata.get("nbgrader", {}).get("grade_id", "")
            for c in notebook.cells
        ):
            raise Refused("`bayesgrade nbgrader` made it, so give the course that it came from")
        with warnings.catch_warnings(action="ignore"):
            MetadataValidator().upgrade_notebook_metadata(notebook)
            steps = GenerateAssignment(self._directory, config=self._config).preprocessors
        resources = {"nbgrader": {"assignment": name, "notebook": path.stem}, "metadata": {}}
        known = {cell.get("id") for cell in notebook.cells}
        for step in (import_item(s) if isinstance(s, str) else s for s in steps):
            if issubclass(step, preprocessors.ClearSolutions) and full is None:
                full = deepcopy(with_stable_ids(notebook, known).cells)
                for place, cell in enumerate(notebook.cells):
                    cell.metadata[PLACE] = place
            processor = step(config=self._config, log=QUIET)
            if isinstance(processor, preprocessors.InstantiateTests):
                notebook = self._with_autotests(processor, notebook, path.parent)
            elif processor.enabled and not isinstance(processor, preprocessors.SaveCells):
                notebook, resources = processor.preprocess(notebook, resources)
        if full is None:
            raise Refused("its settings do not remove the solutions")
        return full, notebook

    def _with_autotests(self, processor: Any, notebook: Any, source: Path) -> Any:
        """nbgrader runs the solutions to make these tests, so that happens in a copy."""
        if not any(processor.autotest_delimiter in c.source for c in notebook.cells):
            return notebook
        kernel = notebook.metadata.get(
            "kernelspec", {"name": "python3", "display_name": "Python 3"}
        )
        notebook.metadata["kernelspec"] = {**kernel, "name": "python3"}
        with TemporaryDirectory() as scratch:
            copy = Path(shutil.copytree(source, Path(scratch, "source")))
            templates = processor.autotest_filename
            if not (copy / templates).exists() and (self._root / templates).exists():
                shutil.copy(self._root / templates, copy / templates)
            with ExitStack() as kernels, patch(STARTER, partial(_start_kernel, kernels, scratch)):
                notebook, _ = processor.preprocess(notebook, {"metadata": {"path": str(copy)}})
        notebook.metadata["kernelspec"] = kernel
        return notebook

    def _cells(self, full: list[Any], released: Any) -> Iterator[SourceCell]:
        public = {cell.metadata.pop(PLACE, None): cell.source for cell in released.cells}
        for place, cell in enumerate(full):
            fields, is_code = cell.metadata.get("nbgrader", {}), cell.cell_type == "code"
            name, points = fields.get("grade_id", ""), float(fields.get("points", 0))
            labels = [*filter(None, [name, cell.get("id")])]
            own = SourceCell("given", cell.source, public.get(place), is_code, labels)
            if utils.is_solution(cell):
                own.role = "answer"
            elif utils.is_grade(cell) and is_code:
                own.role = "test"
                own.cases = [TestCase("cell", cell.source, points, self._hidden(cell.source))]
            elif utils.is_locked(cell):
                own.role = "locked"
            if utils.is_grade(cell) or utils.is_task(cell):
                own.name, own.points = name, points
            yield own

    def _hidden(self, source: str) -> list[int]:
        settings, lines, is_hidden = preprocessors.ClearHiddenTests(config=self._config), [], False
        for number, line in enumerate(source.split("\n"), 1):
            is_hidden |= settings.begin_test_delimeter in line
            lines += [number] if is_hidden else []
            is_hidden &= settings.end_test_delimeter not in line
        return lines
