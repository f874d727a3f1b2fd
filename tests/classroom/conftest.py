import os
import sys
from pathlib import Path

import pytest

from work import write


@pytest.fixture(autouse=True)
def jupyter(tmp_path, monkeypatch):
    """Keeps Jupyter's files, and the exchange, out of the home folder."""
    exchange = tmp_path / "exchange"
    exchange.mkdir()
    write(tmp_path, {"jupyter/nbgrader_config.py": f"c.Exchange.root = {str(exchange)!r}\n"})
    for name in ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"):
        monkeypatch.setenv(name, str(tmp_path / "jupyter"))
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    # jsonschema can do without this grammar, which takes half of each command's start-up.
    write(tmp_path, {"quick/rfc3987_syntax.py": "raise ImportError"})
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "quick"), prepend=os.pathsep)
    monkeypatch.chdir(tmp_path)
