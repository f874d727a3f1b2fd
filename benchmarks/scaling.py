"""Time and memory of `bayesgrade check` as a notebook grows. Run it with no arguments."""

import json
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

ANSWER = (Path(__file__).parents[1] / "tests/answers/bayes.py").read_text(encoding="utf-8")
CELL = """%matplotlib inline
def model_{n}(x, a, b):
    return a * x + b * {n}

grid_{n} = np.linspace(0, 1, 100)
for i in range(100):
    grid_{n}[i] = model_{n}(grid_{n}[i], 1, prob_disease(0.9, 0.01, 0.05))
plt.plot(grid_{n}, label="model {n}")
"""
# A usual notebook: 100 cells, and 3 MB of images.
CELLS, IMAGE_BYTES = 100, 30_000


def notebook(cells):
    image = {"output_type": "display_data", "data": {"image/png": "A" * IMAGE_BYTES}}
    sources = [ANSWER, *(CELL.format(n=n) for n in range(cells))]
    return {"cells": [{"cell_type": "code", "source": s, "outputs": [image]} for s in sources]}


def measure(path):
    """Seconds, and the peak memory in MB of all the grader's processes together."""
    started, peak = time.monotonic(), 0
    command = [sys.executable, "-m", "bayesgrade", "check", path]
    grader = psutil.Popen(command, stdout=subprocess.DEVNULL)
    while grader.poll() is None:
        with suppress(psutil.Error):
            family = [grader, *grader.children(recursive=True)]
            peak = max(peak, sum(process.memory_full_info().pss for process in family))
        time.sleep(0.05)
    if grader.returncode:
        raise SystemExit("The notebook did not get full marks.")
    return time.monotonic() - started, peak / 1e6


with tempfile.TemporaryDirectory() as folder:
    path = Path(folder, "work.ipynb")
    print("size  cells     MB  seconds  peak MB")
    for size in (0, 1, 10, 30):
        path.write_text(json.dumps(notebook(size * CELLS)), encoding="utf-8")
        seconds, memory = min(measure(path) for _ in range(3))
        megabytes = path.stat().st_size / 1e6
        print(f"{size:3}× {size * CELLS:6} {megabytes:6.1f} {seconds:8.1f} {memory:8.0f}")
