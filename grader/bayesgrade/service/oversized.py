"""Waitress refuses a very large upload before Django sees it. This makes it give our reason."""

import json
from typing import Any

from waitress.channel import HTTPChannel
from waitress.task import ErrorTask
from waitress.utilities import RequestEntityTooLarge

from bayesgrade.core import limits
from bayesgrade.service import paths
from bayesgrade.service.connections import ClosingWhenCrowded


class _Refusal(ErrorTask):
    def execute(self) -> None:
        request: Any = self.request
        if not isinstance(request.error, RequestEntityTooLarge):
            super().execute()
            return
        kind, text = "text/plain", f"Not handed in. {limits.UPLOAD_TOO_LARGE}"
        if paths.is_api(request.path):
            kind, text = "application/json", json.dumps({"error": limits.UPLOAD_TOO_LARGE})
        self.status, self.content_length = "413 Content Too Large", len(text)
        self.response_headers = [("Content-Type", kind)]
        self.set_close_on_finish()
        self.write(text.encode())


class SizeCheckingChannel(HTTPChannel):
    task_class = ClosingWhenCrowded
    error_task_class = _Refusal
