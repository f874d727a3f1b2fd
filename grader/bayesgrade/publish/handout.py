"""All that students get. It holds neither the solutions nor the known mistakes."""

import json
from pathlib import Path

from bayesgrade.course import course_folder
from bayesgrade.publish import notebooks, packaging
from bayesgrade.publish.packaging import Files, template
from bayesgrade.publish.table import read_supernovae


def write_handout(folder: Path, exercises: list[str], table: Path | None) -> None:
    packaging.write(folder, handout_files(exercises, table))


def handout_files(exercises: list[str], table: Path | None, url: str | None = None) -> Files:
    """With the `url` of an exercise service, the handout says how to submit there."""
    contents = packaging.checker(exercises, with_sandbox=False, also=["pytest"]) | data_files(table)
    for name in exercises:
        starter = notebooks.starter(name, own_table=table is not None)
        contents[f"{name}.ipynb"] = notebooks.as_notebook(starter).encode()
        contents[f"{name}.py"] = notebooks.as_script(starter).encode()

    order = ", ".join(f"`{name}`" for name in exercises)
    contents |= {
        "README.md": template("README.md", exercises=order, first=exercises[0]),
        "test_exercises.py": template("test_exercises.py.in", exercises=json.dumps(exercises)),
        ".github/workflows/self-check.yml": template(
            "self-check.yml", exercises=" ".join(exercises)
        ),
        ".gitignore": b".venv/\n__pycache__/\n.ipynb_checkpoints/\n.pytest_cache/\n",
    }
    if url:
        contents["bayesgrade/service-url.txt"] = url.encode()
        contents["README.md"] += template("submitting.md", url=url, first=exercises[0])
        contents[".github/workflows/submit.yml"] = template("submit.yml", first=exercises[0])
    return contents


def data_files(table: Path | None) -> Files:
    """The tables and their credits, without the right answers that follow those."""
    readme = (course_folder("data") / "README.md").read_text(encoding="utf-8")
    _, *sections = readme.split("\n## ")
    tables = packaging.data()
    credited = {f"`{Path(name).name}`" for name in tables}
    if table:
        tables["data/supernovae.csv"] = read_supernovae(table).encode()
        credited.remove("`supernovae.csv`")
    credits = [section for section in sections if section.partition("\n")[0] in credited]
    return tables | {"data/README.md": "\n## ".join(["# Data\n", *credits]).encode()}
