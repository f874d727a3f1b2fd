"""The pictures in a written answer. Each is redrawn at a smaller size, without its metadata."""

import base64
import hashlib
import io
import re
from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import unquote

from bayesgrade.core import limits

LINK = re.compile(
    r"!\[[^\]\n]{0,300}\]\(\s*<?((?:[^()>\"\n]|\([^()\n]{0,20}\))++)[^)\n]{0,300}\)"
    r"|<img\s[^<>]{0,500}?src\s*=\s*[\"']([^\"']++)[^<>]{0,500}>"
)
KINDS = ("image/png", "image/jpeg", "image/gif", "image/webp", "image/svg+xml")
TOO_MANY = "\\[More pictures are in the submitted file.]"
UNREADABLE = "\\[A picture that cannot be shown. It is in the submitted file.]"


class Pictures:
    """Collects pictures, and gives the Markdown that shows each one."""

    def __init__(self, files: Mapping[str, bytes], most: int = limits.PICTURES) -> None:
        self._most = most
        self.kept: dict[str, str] = {}
        self.linked: set[str] = set()
        """The names of the student's files that their text links to."""
        self._files = files

    def add(self, content: bytes) -> str:
        name = f"picture:{hashlib.sha256(content).hexdigest()[:16]}"
        if name not in self.kept:
            if len(self.kept) >= self._most:
                return TOO_MANY
            try:
                kind, drawn = _redrawn(content)
            except Exception:  # each of Pillow's decoders fails in its own way
                return UNREADABLE
            self.kept[name] = f"data:image/{kind};base64,{base64.b64encode(drawn).decode()}"
        return f"![]({name})"

    def in_bundle(self, bundle: Any) -> str:
        """Adds the picture from an output or an attachment, which is a dict by media type."""
        for kind in KINDS if isinstance(bundle, dict) else ():
            if text := joined(bundle.get(kind)):
                return self.add(text.encode(errors="replace") if "svg" in kind else _bytes(text))
        return ""

    def in_text(self, markdown: str, attachments: Any = None, *, keeps_words: bool = False) -> str:
        """Adds the pictures that the Markdown links to. Those on the web are never fetched."""

        def shown(link: re.Match[str]) -> str:
            target = (link[1] or link[2]).strip()
            if target.startswith("data:"):
                return self.add(_bytes(target.partition(",")[2]))
            name = unquote(target).replace("\\", "/")
            if name.startswith("attachment:") and isinstance(attachments, dict):
                found = (attachments.get(n.removeprefix("attachment:")) for n in (name, target))
                return self.in_bundle(next(filter(None, found), None)) or link[0]
            for file, content in self._files.items():
                if PurePosixPath(file).name == PurePosixPath(name).name:
                    self.linked.add(file)
                    return self.add(content)
            return link[0]

        def with_its_words(link: re.Match[str]) -> str:
            words = re.search(r"^!\[([^]]*)|alt=[\"']([^\"'\]]*)", link[0])
            return shown(link).replace("![]", f"![{''.join(words.groups('')) if words else ''}]", 1)

        return LINK.sub(with_its_words if keeps_words else shown, markdown)


def joined(lines: Any) -> str:
    """A notebook stores a text either as one string or as a list of lines."""
    lines = lines if isinstance(lines, list) else [lines]
    return "".join(line for line in lines if isinstance(line, str))


def _bytes(text: str) -> bytes:
    letters = re.sub(r"[^A-Za-z0-9+/]", "", text)
    return base64.b64decode(f"{letters[:-1] if len(letters) % 4 == 1 else letters}==")


def _redrawn(content: bytes) -> tuple[str, bytes]:
    from PIL import Image, ImageOps

    # An SVG is only ever shown in an <img>, where it cannot run scripts or fetch anything.
    if b"<svg" in content[:1000] and len(content) <= limits.PICTURE_SIZE:
        return "svg+xml", content
    picture = Image.open(io.BytesIO(content), formats=["PNG", "JPEG", "GIF", "WEBP", "BMP"])
    side = limits.PICTURE_SIDE
    picture.thumbnail((side, side))
    upright = ImageOps.exif_transpose(picture).convert("RGBA")
    # A transparent background would hide black ink on a dark page.
    flat = Image.new("RGB", upright.size, "white")
    flat.paste(upright, mask=upright)
    flat.save(drawn := io.BytesIO(), kind := "jpeg" if picture.format == "JPEG" else "png")
    while drawn.tell() > limits.PICTURE_SIZE:
        flat.thumbnail((side, side))
        flat.save(drawn := io.BytesIO(), kind := "jpeg")
        side = side * 3 // 4
    return kind, drawn.getvalue()
