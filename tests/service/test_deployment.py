"""The site behind nginx with TLS, set up as the manual says."""

import re
import shutil
import socket
import subprocess
from contextlib import suppress

import pytest
import requests

from live import Service
from work import BAYES, PASSWORD, code_blocks, needs, run, wait_until

pytestmark = pytest.mark.servers


def test_behind_a_tls_proxy(tmp_path):
    program = shutil.which(needs("TEST_NGINX", "nginx"))
    with socket.create_server(("127.0.0.1", 0)) as spare:
        url = f"https://localhost:{(port := spare.getsockname()[1])}"
    certificate = (
        "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout bayes.key -out bayes.pem"
    )
    subprocess.run(
        ["openssl", *certificate.split(), "-addext", "subjectAltName=DNS:localhost"],
        cwd=tmp_path,
        check=True,
        capture_output=True,
    )
    browser = requests.Session()
    browser.verify, browser.trust_env = str(tmp_path / "bayes.pem"), False

    def post(address, fields, **options):
        token = re.search(
            r'csrfmiddlewaretoken" value="(\w+)', (page := browser.get(address)).text
        )[1]
        return browser.post(
            page.url, fields | {"csrfmiddlewaretoken": token}, headers={"Origin": url}, **options
        )

    def is_well():
        with suppress(requests.ConnectionError):
            return browser.get(f"{url}/health").ok

    with Service(tmp_path / "home", "--jobs=1", "--url", url) as service:
        site = code_blocks("how-to/deploy.md", "nginx")[0].replace("/etc/ssl", str(tmp_path))
        site = site.replace("443", f"127.0.0.1:{port}").replace("8000", service.port)
        folders = "".join(
            f"{kind}_temp_path {tmp_path};"
            for kind in ("proxy", "fastcgi", "uwsgi", "scgi", "client_body")
        )
        config = f"daemon off; master_process off; pid {tmp_path}/pid; events {{}}"
        config += f"http {{ access_log off; {folders} {site} }}"
        (tmp_path / "nginx.conf").write_text(config)
        with subprocess.Popen([program, "-e", "stderr", "-c", tmp_path / "nginx.conf"]) as nginx:
            try:
                wait_until(is_well)
                first = re.search(r"https\S+", service.said())[0]
                page = post(
                    first, {"username": "instructor", "password1": PASSWORD, "password2": PASSWORD}
                )
                assert page.url == f"{url}/class/"
                assert page.headers["Strict-Transport-Security"] == "max-age=31536000"
                assert all(cookie.secure for cookie in browser.cookies)
                large = {"file": ("work.py", f"{BAYES}#{'.' * 1_500_000}")}
                address = post(f"{url}/exercises/bayes/", {}, files=large).url
                wait_until(lambda: "10 of 10" in browser.get(address).text)

                browser.cookies.clear()
                for _ in range(5):
                    page = post(f"{url}/sign-in/", {"username": "instructor", "password": "lost"})
                assert page.status_code == 429
                link = run("recover", "instructor", "--home", service.home).stdout.split()[-1]
                post(
                    url + link, dict.fromkeys(["new_password1", "new_password2"], f"new {PASSWORD}")
                )
                assert f"{url}/lti/launch" in browser.get(f"{url}/class/lms").text
            finally:
                nginx.terminate()
