"""A large class that asks for its reports at once."""

import resource
from contextlib import ExitStack, closing
from http.client import HTTPConnection

import pytest

from bayesgrade.service import connections
from live import Service


@pytest.mark.slow
def test_a_class_of_1000_does_not_reach_the_limit_on_connections(tmp_path, capfd):
    before = soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if hard < 4096:
        pytest.skip("this machine allows too few open files")
    with ExitStack() as stack:
        stack.callback(resource.setrlimit, resource.RLIMIT_NOFILE, before)
        resource.setrlimit(resource.RLIMIT_NOFILE, (1024, hard))  # as under systemd
        service = stack.enter_context(Service(tmp_path / "home", "--jobs=1"))
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, 4096), hard))
        browsers = [HTTPConnection("127.0.0.1", service.port, timeout=20) for _ in range(1000)]
        for browser in browsers:
            stack.enter_context(closing(browser)).request("GET", "/api/attempts/1/")
        for browser in browsers:
            with browser.getresponse() as response:
                assert (response.status, b"token" in response.read()) == (401, True)
        assert 0 < sum(browser.sock is not None for browser in browsers) <= 100
    assert "connection limit" not in capfd.readouterr().err


@pytest.mark.parametrize(
    ("hard", "files", "limit"), [(1024, 1024, 400), (524_288, 8192, 3984), (256, 256, 64)]
)
def test_connections_fit_the_limit_on_open_files(monkeypatch, hard, files, limit):
    asked = []
    monkeypatch.setattr(resource, "getrlimit", lambda _: (256, hard))
    monkeypatch.setattr(resource, "setrlimit", lambda _, limits: asked.append(limits))
    assert (connections.make_room(), asked) == (limit, [(files, hard)])
