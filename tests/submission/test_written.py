"""Finding the answers to written questions, wherever they are, and showing them safely."""

import base64
import io
import json
import pickle
import re

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output
from PIL import Image

from bayesgrade.core import limits
from bayesgrade.core.proxy import pickled
from bayesgrade.core.settings import Settings
from bayesgrade.feedback import html, text
from bayesgrade.feedback.markdown import as_html
from bayesgrade.jobs import runner
from bayesgrade.jobs.answers import written_answers
from bayesgrade.loader.answers import answers
from bayesgrade.marks.work import Scores
from bayesgrade.publish import notebooks
from bayesgrade.publish.handout import handout_files
from bayesgrade.submission.choosing import Choice, File
from bayesgrade.submission.reading import read_upload, read_with_neighbours
from work import BAYES, COURSE, EXAMPLE, notebook, starter, write, zipped

README = handout_files(COURSE, COURSE.chosen(None))["README.md"].decode()
WORDS = "The priors\ndiffer."


def without_metadata(notebook):
    return json.dumps(
        {"cells": [{"cell_type": c.cell_type, "source": c.source} for c in notebook.cells]}
    )


def without_cells(notebook):
    lines = notebooks.as_script(notebook).splitlines()
    return "\n".join(line for line in lines if not line.startswith("# %%"))


each_way = pytest.mark.parametrize(
    "save", [notebooks.as_notebook, notebooks.as_script, without_metadata, without_cells]
)


class Here:
    """A child in this process."""

    def allow(self, *limit):
        pass

    def send(self, kind, *arguments):
        self.receive = lambda: ["answered", answers(*pickle.loads(pickled(arguments)))]


def found(content, name="bayes", course=COURSE, others=None):
    folder = read_upload("w.zip", zipped({"work.ipynb": content} | (others or {})))
    exercise, main = course.exercises[name], "w.zip/work.ipynb"
    choice = Choice(exercise, File(main, b"", {}, {}, [], [], ""), [], True)
    return written_answers(course, exercise.starter, choice, folder, [choice], Here(), Settings())


def blank(name="bayes", course=COURSE):
    return notebooks.starter(course, course.exercises[name])


def changed(change, save=notebooks.as_notebook):
    cells = (own := blank()).cells
    cells = change(cells[:-2], cells[-2], cells[-1])
    own.cells = [type(cell)(cell, id=f"c{place}") for place, cell in enumerate(cells)]
    (answer,) = found(save(own))
    return answer


def edit(cell, source):
    cell.source = source
    return cell


def picture(size=(40, 30), kind="png", **options):
    Image.effect_noise(size, 90).convert("RGB").save(content := io.BytesIO(), kind, **options)
    return content.getvalue()


def encoded(content):
    return base64.b64encode(content).decode()


@each_way
@pytest.mark.parametrize("name", COURSE.exercises)
def test_a_starter_has_no_answer(save, name):
    assert {answer.whole for answer in found(save(blank(name)), name)} == {""}


@each_way
@pytest.mark.parametrize(
    "change",
    [
        lambda rest, q, a: [*rest, q, edit(a, WORDS)],
        lambda rest, q, a: [*rest, q, edit(a, f"{a.source}\n{WORDS}")],
        lambda rest, q, a: [*rest, edit(q, f"{q.source}\n{WORDS}"), a],
        lambda rest, q, a: [*rest, q, a, new_markdown_cell(WORDS)],
        lambda rest, q, a: [*rest, q, new_code_cell("# The priors\n# differ.")],
        lambda rest, q, a: [*rest, edit(q, q.source.partition("\n")[2]), edit(a, WORDS)],
        lambda rest, q, a: [*rest, edit(q, " ".join(q.source.split())), edit(a, WORDS)],
        lambda rest, q, a: [q, edit(a, WORDS), *rest],
        lambda rest, q, a: [*rest, q, edit(a, WORDS)] * 2,
        lambda rest, q, a: [*rest, new_markdown_cell(f"**My answer:**\n{WORDS}")],
    ],
)
def test_an_answer_under_its_question_is_found_and_nothing_else(save, change):
    answer = changed(change, save)
    assert (answer.text.strip(), answer.elsewhere) == (WORDS, "")


@each_way
@pytest.mark.parametrize(
    "change",
    [
        lambda rest, q, a: [*rest, edit(a, "Their priors differ.")],
        lambda rest, q, a: [*rest, new_markdown_cell("Their priors differ."), q, a],
        lambda rest, q, a: [new_markdown_cell("Their priors differ."), *rest],
        lambda rest, q, a: [*rest, new_code_cell("print('Their priors differ.')"), q, a],
        lambda rest, q, a: [*rest, new_code_cell("x = 1  # Their priors differ."), q, a],
        lambda rest, q, a: [edit(rest[0], f"{rest[0].source} Their priors differ."), *rest[1:]],
    ],
)
def test_an_answer_anywhere_else_is_shown_without_the_starters_words(save, change):
    shown = changed(change, save).whole
    assert "Their priors differ." in shown
    assert len(shown) < 60


def test_an_answer_that_shares_lines_with_the_starter_is_whole():
    quoted = blank().cells[3].source.split("\n")[-1]
    words = f"{quoted}\n$$\nx = 1\n$$\nThese are my own words.\nAnd so are all of these."
    code = new_code_cell("import numpy as np")
    answer = changed(lambda rest, q, a: [*rest, q, edit(a, words), code, new_markdown_cell("End.")])
    assert answer.text == f"{words}\n\n```python\nimport numpy as np\n```\n\nEnd."


@each_way
@pytest.mark.parametrize("given", [["It underflows.", "Hardly."], ["", "Hardly."], ["Nan.", ""]])
def test_several_answers_stay_apart_and_take_in_no_code(save, given):
    own = blank("lifetime", EXAMPLE)
    slots = [cell for cell in own.cells if "answer" in cell.metadata.get("tags", [])]
    for cell, answer in zip(slots, given, strict=True):
        cell.source = answer or cell.source
    assert [answer.whole for answer in found(save(own), "lifetime", EXAMPLE)] == given


def test_two_exercises_in_one_notebook_keep_their_answers_apart():
    first, second = blank(), blank("intervals")
    first.cells[-1].source, second.cells[-1].source = "One.", "Two."
    first.cells += second.cells
    both = notebooks.as_notebook(first)
    assert [found(both, name)[0].whole for name in ("bayes", "intervals")] == ["One.", "Two."]


@pytest.mark.parametrize(
    ("files", "shown"),
    [
        ({"answer.md": "Their *priors*."}, "<em>priors</em>"),
        ({"answer.txt": "Zoë’s priors".encode("utf-16")}, "Zoë’s priors"),
        ({"a.ipynb": notebook({"cell_type": "markdown", "source": "Priors."})}, "Priors."),
        ({"IMG_1.JPG": picture(kind="jpeg")}, "data:image/jpeg"),
        ({"answer": "Priors."}, "Priors."),
        ({"my_intervals_answer.md": "Priors."}, "Priors."),
        ({"z.py": "# 先验概率不同"}, "先验概率不同"),
        ({"README.md": README + "\nPriors."}, '"0"><p>Priors.</p>'),
        ({"README.md": README, "z.py": "# ---\n# jupyter:\n#   a: b\n# ---\n"}, "No resp"),
        ({"answer.pdf": "%PDF"}, "A .pdf file was handed in too"),
        ({"broken.png": "no picture"}, "cannot be shown"),
        (
            {"table.txt": "1 2\n3 4", "data/README.md": "Credit."},
            "No resp",
        ),
    ],
)
def test_an_answer_in_a_file_of_its_own(files, shown):
    (answer,) = found(notebooks.as_notebook(blank()), others=files)
    assert shown in html.render_answer(answer)


def test_pictures_equations_and_output_reach_the_marker():
    pasted = encoded(picture((900, 900)))
    assert len(pasted) > 2 * limits.WRITTEN_ANSWER
    attached = new_markdown_cell("![a.png](attachment:a.png)")
    attached.attachments = {"a.png": {"image/png": encoded(picture())}}
    outputs = [
        new_output("stream", text="0.154 and 0.885\n"),
        new_output("display_data", {"image/png": encoded(picture((50, 50)))}),
    ]
    cells = [
        new_markdown_cell(
            f"![image.png](data:image/png;base64,{pasted})\nAfter $\\frac{{a}}{{b}}$."
        ),
        attached,
        new_code_cell("print(p)", outputs=outputs),
        new_markdown_cell("\\begin{align}a &= 1 \\\\ b &< 2\\end{align}\n\nand \\(x^2\\)"),
    ]
    answer = changed(lambda rest, q, a: [*rest, q, *cells])
    page = html.render_answer(answer)
    assert page.count('src="data:image/') == 3
    for part in ("After", "<mfrac>", "0.154 and 0.885", "<mtable", "<msup>"):
        assert part in page
    assert max(map(len, answer.pictures.values())) < 1.4 * limits.PICTURE_SIZE


def test_a_photograph_is_upright_and_says_nothing_of_its_owner(tmp_path):
    (exif := Image.Exif()).update({0x0112: 6, 0x013B: "Student One"})
    own = blank()
    own.cells[-1].source = "![](my%20photo.jpg)"
    files = {"w.ipynb": notebooks.as_notebook(own), "my photo.jpg": picture(kind="jpeg", exif=exif)}
    folder, _ = read_with_neighbours(write(tmp_path, files | {"other.jpg": "x"}) / "w.ipynb")
    (answer,) = found(files["w.ipynb"], others=folder.documents)
    (uri,) = answer.pictures.values()
    content = base64.b64decode(uri.partition(",")[2])
    assert (Image.open(io.BytesIO(content)).size, answer.elsewhere) == ((30, 40), "")
    assert b"Student One" not in content


@pytest.mark.parametrize(
    "words",
    [
        "<script>alert(1)</script>",
        "[a](javascript:alert(1)) <https://a.invalid>",
        "![a](https://a.invalid/x.png) <img src=x onerror=alert(1)>",
        r"$\text{<script>alert(1)</script>}$",
        r"$\href{javascript:alert(1)}{x}$ $\text{<mi onclick='a'>x</mi>}$",
        r'$\color{" onclick="alert(1)}x$ $\style{position:fixed}{x}$',
        "$" + "{" * 3000 + "$",
        r"$\newcommand{\a}{\a\a}\a$",
        '# A heading\n```a" onclick="b\nx\n```',
    ],
)
def test_an_answer_cannot_run_fetch_or_link(words):
    page = html.render_answer(changed(lambda rest, q, a: [*rest, q, edit(a, words)]))
    tags = re.findall(r"<[^>]*>", re.sub(r'class="[^"]*"', "", page))
    assert not re.search(r"script|<a|<h\d|<img|href|style=|\bon\w+=", "".join(tags))


def test_a_report_shows_the_answer_or_says_that_there_is_none(grade_files):
    unanswered = grade_files({"w.ipynb": notebook(BAYES)})["bayes"]
    assert "no answer was found" in text.render(unanswered)
    assert "No response" in html.render(unanswered)
    answered = grade_files({"w.py": BAYES, "photo.png": picture(), "answer.md": "Priors."})["bayes"]
    assert "Priors. [picture]" in text.render(answered)
    assert "data:image/png" in html.render(answered)
    assert answered.notes == []


@pytest.mark.parametrize(
    ("code", "is_faint"), [("x = f(1)", True), ("print('It is the prior')", False)]
)
def test_code_after_the_stub_is_shown_and_replaces_no_answer_unless_it_has_words(code, is_faint):
    answer = changed(lambda rest, q, a: [*rest, q, a, new_code_cell(code)])
    assert (code in answer.text, answer.is_faint) == (True, is_faint)


def test_an_upload_that_is_no_attempt_is_told_what_it_was():
    def report(content, exercise):
        job = runner.Job(("w.py", content.encode()), Settings(), exercise)
        return runner.run(runner.WorkerSetup(COURSE, True, ()), job)[0]

    pasted = f"{starter('marginalization')}\ndef confidence_interval(grid, p):\n    return 0, 1"
    stray, untouched = report(pasted, "intervals"), report(starter("bayes"), "bayes")
    runner.close_launchers()
    assert stray.notes[0].startswith("w.py is for “3. Marginalisation”, and not “2. Priors")
    assert "is the starter, with nothing filled in" in untouched.notes[0]
    assert not any(Scores.of(each).is_attempt for each in (stray, untouched))


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("|a|b|\n|-|-|\n| $P(D|+)$ | 0.161 |", "<td>0.161</td>"),
        ("|a|b|\n|-|:-|\n| one | P(D|+) = 0.154 |", "<td>P(D|+) = 0.154</td>"),
        ("|a|b|\n|-|-|\n| one | D|+ = 0.154 |", "0.154"),
        ("It costs $5, and 95% are well, so $10 is wise.", "95% are well"),
        ("$95% of 7$", "<mn>7</mn>"),
        (r"$$a \\[4pt] b$$ words \(x\)", " words <math"),
        ("0.9*0.3/(0.9*0.3) is *it*", "0.9*0.3/(0.9*0.3) is <em>it</em>"),
        ("`$a$` and \\$b\\$", "<code>$a$</code> and $b$"),
    ],
)
def test_rendering_drops_nothing(typed, shown):
    assert shown in as_html(typed)


def test_output_that_is_only_html_and_a_cell_that_the_answer_points_to_are_shown():
    bundle = {"text/plain": "<Styler at 0x1>", "text/html": "<style>a{}</style><td>0.885</td>"}
    code = new_code_cell("show(p)", outputs=[new_output("display_data", bundle)])
    answer = changed(lambda rest, q, a: [*rest, code, q, edit(a, "See the table above.")])
    assert answer.elsewhere.split() == ["```output", "0.885", "```"]
