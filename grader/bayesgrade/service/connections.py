"""How many connections the web server holds, so that a large class never has to wait for one."""

import resource
from typing import Any

from waitress.task import WSGITask

MOST_KEPT_ALIVE = 100
FILES_WANTED = 8192
FILES_FOR_THE_REST = 224
"""For the database, the workers' pipes and the like."""


def make_room() -> int:
    """Raises the process's limit on open files if it can. Gives the connections that then fit."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    files = min(FILES_WANTED, hard)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, files), hard))
    # Each has a socket, and a temporary file if its request or its response is large.
    return max((files - FILES_FOR_THE_REST) // 2, files // 4)


class ClosingWhenCrowded(WSGITask):
    """A browser keeps its connections between questions. In a rush, idle ones would fill up."""

    def build_response_header(self) -> bytes:
        channel: Any = self.channel
        request: Any = self.request
        if len(channel.server.active_channels) > MOST_KEPT_ALIVE:
            request.headers["CONNECTION"] = "close"
        return super().build_response_header()
