"""The kinds of file in which a written answer may be handed in, beside the code."""

from pathlib import PurePosixPath

TEXTS = {".md", ".markdown", ".txt", ".tex", ".rst", ""}
PICTURES = {".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".svg"}
OTHER_DOCUMENTS = {".pdf", ".doc", ".docx", ".odt", ".rtf", ".pages", ".heic", ".html"}
NOT_THE_STUDENTS = {
    "timestamp.txt",
    "submission_secret.txt",
    "requirements.txt",
    "service-url.txt",
    "license",
    "makefile",
}


def is_document(name: str) -> bool:
    path = PurePosixPath(name.lower())
    is_hidden = any(part.startswith(".") for part in path.parts)
    is_given = is_hidden or path.name in NOT_THE_STUDENTS or "data" in path.parts[:-1]
    return path.suffix in TEXTS | PICTURES | OTHER_DOCUMENTS and not is_given


def is_shown(name: str) -> bool:
    """Whether the marker sees it in the answer, and need not open it."""
    return PurePosixPath(name).suffix.lower() in TEXTS | PICTURES
