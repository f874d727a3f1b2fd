"""Markdown and TeX as HTML that runs nothing, fetches nothing and links nowhere."""

import re
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from typing import Any

import nh3
from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

MATH_TAGS = """
    math menclose merror mfrac mi mmultiscripts mn mo mover mpadded mphantom mprescripts mroot mrow
    ms mspace msqrt mstyle msub msubsup msup mtable mtd mtext mtr munder munderover
"""
MATH_ATTRIBUTES = """
    accent accentunder columnalign display displaystyle fence form linethickness mathvariant
    movablelimits notation stretchy width
"""
DATA_URI = re.compile(r"data:image/(png|jpeg|svg\+xml);base64,[A-Za-z0-9+/=]*")
# Code is matched too, so that it is left alone.
OTHER_DOLLARS = re.compile(r"(`+).*?\1|(?<!\\)\\{1,2}([(\[])(.{1,2000}?)\\{1,2}[)\]]", re.S)
MOST_TEX = 4000


def as_html(markdown: str, pictures: Mapping[str, str] | None = None) -> Markup:
    """For anyone's text. HTML in it is shown as it was typed."""
    text = OTHER_DOLLARS.sub(_with_dollars, markdown)
    return Markup(_for_anyone().render(text, {"pictures": pictures or {}}))


def parser() -> MarkdownIt:
    """For the course's own text, which may have links and headings."""
    markdown = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    markdown.use(
        dollarmath_plugin,
        renderer=lambda tex, options: _equation(tex, options["display_mode"]),
        allow_labels=False,
        double_inline=True,
    )
    return markdown.use(amsmath_plugin, renderer=lambda tex: _equation(tex, True))


@cache
def _for_anyone() -> MarkdownIt:
    markdown = parser().disable(["link", "autolink", "reference"])
    markdown.add_render_rule("image", _picture)
    # A heading of theirs must not pass for one of the page's.
    markdown.add_render_rule("heading_open", lambda *_: "<p><strong>")
    markdown.add_render_rule("heading_close", lambda *_: "</strong></p>\n")
    return markdown


def _with_dollars(match: re.Match[str]) -> str:
    dollars = "$" if match[2] == "(" else "$$"
    return match[0] if match[1] else f"{dollars}{match[3].strip()}{dollars}"


def _picture(_: Any, tokens: Sequence[Token], place: int, options: Any, env: Any) -> str:
    name = str(tokens[place].attrs["src"])
    if DATA_URI.fullmatch(uri := env["pictures"].get(name, "")):
        return f'<img alt="A picture in the answer" src="{uri}">'
    return escape(f"[A picture that was not handed in: {name[:200]}]")


@lru_cache(maxsize=2000)
def _equation(tex: str, is_block: bool) -> str:
    # A macro can unfold without end.
    if len(tex) <= MOST_TEX and not re.search(r"\\(def|(re)?new[a-z]+|Declare\w+)\b", tex):
        try:
            readable = re.sub(
                r"(\\(?:begin|end)){(?:aligned|align|eqnarray)\*?}", r"\1{align*}", tex
            )
            readable = re.sub(r"\\(begin|end){equation\*?}", "", readable)
            mathml = convert(readable, display="block" if is_block else "inline")
        except Exception:  # it has a class for each kind of TeX that it cannot read
            mathml = ""
        # It lets markup in \text{} through, and then the cleaner would drop some of the words.
        if mathml and set(re.findall(r"</?([^\s/>]*)", mathml)) <= set(MATH_TAGS.split()):
            # The cleaner keeps these tags only inside <math>.
            tags, attributes = set(MATH_TAGS.split()), {"*": set(MATH_ATTRIBUTES.split())}
            return nh3.clean(mathml, tags=tags, attributes=attributes)
    return Markup("<code>{}</code>").format(tex)
