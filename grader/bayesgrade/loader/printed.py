"""Capturing what a student's function prints."""

import io

MOST_KEPT = 20_000


class Printed(io.TextIOBase):
    """Takes the place of stdout, and keeps the start of what is written."""

    encoding = "utf-8"

    def __init__(self) -> None:
        self.size = 0
        self._start = ""

    def write(self, text: str) -> int:
        if self.size < MOST_KEPT:
            self._start += text[: MOST_KEPT - self.size]
        self.size += len(text)
        return len(text)

    def text(self) -> str:
        # A progress bar draws over its own line.
        lines = [line.rstrip("\r").rpartition("\r")[2] for line in self._start.split("\n")]
        return "\n".join(lines) + ("…" if self.size > MOST_KEPT else "")
