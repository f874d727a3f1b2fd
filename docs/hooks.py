"""MkDocs hooks, which add the parts of the manual that come from elsewhere in the repository.

In a page, `<!-- generated: command NAME -->` becomes that command's usage and options, and
`<!-- generated: api -->` becomes the authoring API. A warning here fails `mkdocs build --strict`.
"""

import argparse
import ast
import inspect
import itertools
import logging
import re
import textwrap
import tomllib
from pathlib import Path

from mkdocs.structure.files import File
from pygments.formatters import HtmlFormatter

from bayesgrade import authoring
from bayesgrade.cli import arguments

ROOT = Path(__file__).resolve().parents[1]
log = logging.getLogger("mkdocs.hooks")

# Pages that live outside docs/, by their paths in the repository and in the site.
OUTSIDE = {
    "CONTRIBUTING.md": "contributing.md",
    "CHANGELOG.md": "changelog.md",
    "data/README.md": "data.md",
}

# The attributes and methods of each class that are for authors. The grader uses the others.
MEMBERS = {
    "Task": """points hint rtol atol ignore_case seconds forbid needs_reference promised grids
        is_search elementwise shortcut is_nonsense example inputs samples worked_example property
        comparison self_check_only symptom picture reference""",
    "ResultTask": "shape words is_choice seconds requirement closeness",
    "Domain": "usual extremes independent strategy",
    "Failure": "diagnosed_as",
    "Function": "notes other",
    "Plot": "add",
    "Posterior": "within",
    "Result": "value expect expect_between number array text samples parts fail",
    "StudentFunction": "approx",
}
CONSTRUCTORS = {
    "Task": "Task(points, **options)",
    "ResultTask": "ResultTask(points, **options)",
    "Domain": "Domain(usual, extremes)",
    "Plot": "Plot(caption, x_label, y_label)",
}


def on_files(files, config):
    for source, name in OUTSIDE.items():
        text = (ROOT / source).read_text("utf-8").replace("](docs/", "](")
        files.append(File.generated(config, name, content=text))
    colours = HtmlFormatter().get_style_defs(".codehilite")
    files.append(File.generated(config, "code.css", content=colours))
    return files


def on_page_markdown(markdown, page, **_):
    for source, name in OUTSIDE.items():
        markdown = markdown.replace(f"../{source}", name)
    if page.file.src_uri == "reference/commands.md":
        for name, parser in commands().items():
            marker = f"<!-- generated: command {name} -->"
            if marker not in markdown:
                log.warning("reference/commands.md needs a section with %s", marker)
            markdown = markdown.replace(marker, describe_command(parser))
    if "<!-- generated: api -->" in markdown:
        names = sorted(authoring.__all__, key=lambda name: (name != "Task", name))
        markdown = markdown.replace("<!-- generated: api -->", "\n\n".join(map(describe, names)))
    return markdown


def commands():
    """The parser of each command, with the options for the bundled course's tables."""
    top = arguments._parser(tomllib.loads((ROOT / "course.toml").read_text("utf-8"))["tables"])
    return next(a for a in top._actions if isinstance(a, argparse._SubParsersAction)).choices


def describe_command(parser):
    usage, rows = [parser.prog], ["| Argument | Meaning |", "|---|---|"]
    for action in sorted(parser._actions, key=lambda a: (bool(a.option_strings), not a.required)):
        if action.dest == "help":
            continue
        value = "" if action.nargs == 0 else action.metavar or action.dest.upper()
        form = " ".join([*action.option_strings, value]).strip()
        if action.required:
            usage.append(form)
        if not action.help:
            log.warning("%s %s has no help text", parser.prog, form)
        meaning = re.sub(r"--[\w-]+", r"`\g<0>`", (action.help or "") % vars(action))
        if action.choices:
            meaning += ". One of " + ", ".join(f"`{choice}`" for choice in action.choices)
        rows.append(f"| `{form}` | {meaning} |")
    if len(rows) - 2 > len(usage) - 1:
        usage.append("[options]")
    return "\n\n".join([f"```text\n{' '.join(usage)}\n```", "\n".join(rows), parser.epilog or ""])


def describe(name):
    thing = getattr(authoring, name)
    if not inspect.isclass(thing):
        return section(f"## `{name}`", signature(name, thing), thing.__doc__)
    if name not in MEMBERS:
        log.warning("docs/hooks.py does not list the members of %s", name)
    parts = [section(f"## `{name}`", CONSTRUCTORS.get(name), thing.__doc__)]
    fields, members = documented_fields(thing), MEMBERS.get(name, "").split()
    if rows := [fields[member] for member in members if member in fields]:
        heading = "Option" if name in CONSTRUCTORS else "Attribute"
        parts.append("\n".join([f"| {heading} | Meaning |", "|---|---|", *rows]))
    for member in members:
        if member not in fields:
            method = getattr(thing, member)
            form = signature(member, method)
            parts.append(section(f"### `{name}.{member}`", form, method.__doc__))
    return "\n\n".join(parts)


def section(heading, form, docstring):
    if not docstring:
        log.warning("%s has no docstring", heading)
    code = f"```python\n{form}\n```\n\n" if form else ""
    return f"{heading}\n\n{code}{inspect.cleandoc(docstring or '')}"


def signature(name, function):
    """How a function is called, without `self` or the types."""
    parameters = inspect.signature(function).parameters.values()
    kept = [p.replace(annotation=p.empty) for p in parameters if p.name != "self"]
    shown = re.sub(r"<class '(.*?)'>", r"\1", str(inspect.Signature(kept)))
    return name + re.sub(r"<function .*? at \w+>", "...", shown)


def documented_fields(cls):
    """A table row for each field of a dataclass that has a docstring below it."""
    rows, body = {}, ast.parse(textwrap.dedent(inspect.getsource(cls))).body[0].body
    for field, below in itertools.pairwise(body):
        if isinstance(field, ast.AnnAssign) and isinstance(below, ast.Expr):
            name = field.target.id
            default = getattr(cls, name, None)
            shown = f"{name}={default!r}" if isinstance(default, int | float) else name
            rows[name] = f"| `{shown}` | {' '.join(below.value.value.split())} |"
    return rows
