"""Zips that are made in memory."""

import io
import zipfile
from collections.abc import Iterable


def zipped(files: Iterable[tuple[str, str | bytes]]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files:
            archive.writestr(name.encode(errors="replace").decode(), data)
    return content.getvalue()
