"""Follows a tutorial of the manual, as its reader would.

Each `sh` block is run. If the next block is `text`, that is what it must print, and a line of `...`
there stands for any lines. A comment on the line above a block changes what is done with it:

    <!-- test: skip -->         it is not run, as when it installs packages
    <!-- test: exit 1 -->       it must end with this status
    <!-- test: write PATH -->   it is saved as this file
    <!-- test: define PATH -->  it replaces the function of the same name in this file
"""

import doctest
import os
import re
import subprocess
import sys
from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"
BLOCK = re.compile(r"^(?:<!-- test: (\w+) ?(\S*) -->\n)?```(\w+)\n(.*?)^```", re.M | re.S)
# In the handout's folder, `python -m` finds the handout's own package, which has no model answers.
SHELL = """
set -e
trap 'pwd > "$LAST_FOLDER"' EXIT
bayesgrade() { "$PYTHON" -m bayesgrade "$@"; }
pytest() { "$PYTHON" -m pytest "$@"; }
"""


def follow(page, folder):
    """Carries out the page in an empty folder, which stands for a clone of the repository."""
    (folder / "docs").symlink_to(DOCS)
    last_folder, printed = folder / ".last-folder", None
    environment = os.environ | {"PYTHON": sys.executable, "LAST_FOLDER": str(last_folder)}
    environment.pop("GITHUB_ACTIONS", None)
    for action, argument, language, text in BLOCK.findall((DOCS / page).read_text("utf-8")):
        last_printed, printed = printed, None
        if action == "skip":
            continue
        if action == "write":
            (folder / argument).write_text(text, "utf-8")
        elif action == "define":
            define(folder / argument, text)
        elif language == "sh":
            done = subprocess.run(
                ["sh", "-c", SHELL + text],
                cwd=folder,
                env=environment,
                capture_output=True,
                encoding="utf-8",
            )
            assert done.returncode == int(argument or 0), text + done.stdout + done.stderr
            folder, printed = Path(last_folder.read_text().strip()), done.stdout
        else:
            assert last_printed is not None, f"Nothing tests this block:\n{text}"
            is_shown = doctest.OutputChecker().check_output(text, last_printed, doctest.ELLIPSIS)
            assert is_shown, f"The page shows:\n{text}\nThe command printed:\n{last_printed}"


def define(script, function):
    start = function.partition("(")[0]
    old = re.search(rf"^{start}\(.*\n(?:\n* .*\n)+", source := script.read_text("utf-8"), re.M)
    script.write_text(source.replace(old[0], function), "utf-8")
