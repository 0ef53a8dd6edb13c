"""Downloads, from a stand-in for the hub on this machine."""

import fcntl
import http.server
import os
import signal
import subprocess
import threading
from contextlib import ExitStack, contextmanager

import numpy as np
import pytest
from support import PROGRAM

pytestmark = pytest.mark.slow

CUT = 1 << 20


@contextmanager
def server(answer):
    """Calls answer(handler, number of the request). Yields its address, and the headers of the requests."""
    asked = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.headers)
            answer(self, len(asked))

        def reply(self, status, body=b"", length=None, **headers):
            self.send_response(status)
            for name, value in {"Content_Length": length or len(body), **headers}.items():
                self.send_header(name.replace("_", "-"), value)
            self.end_headers()
            self.wfile.write(body)

        def rest(self, content, most=None):
            start = int(self.headers.get("Range", "bytes=0-")[6:-1])
            span = f"bytes {start}-{len(content) - 1}/{len(content)}"
            self.reply(206 if start else 200, content[start:][:most], len(content) - start, Content_Range=span)

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as listening:
        threading.Thread(target=listening.serve_forever, args=[0.01]).start()
        try:
            yield f"http://127.0.0.1:{listening.server_port}", asked
        finally:
            listening.shutdown()


@pytest.fixture
def hub(cli, weights):
    """hub(answer) starts the stand-in, and returns the headers of its requests."""
    with ExitStack() as stack:

        def start(answer):
            address, asked = stack.enter_context(server(answer))
            cli.environment |= {"HF_ENDPOINT": address, "no_proxy": "127.0.0.1"}
            return asked

        yield start


@pytest.fixture
def content(weights):
    return weights.read_bytes()


def snapshot(cli, weights):
    folder = cli.folder / "hf/hub" / weights.parent.relative_to(weights.parents[3])
    folder.mkdir(parents=True)
    return folder


def test_busy_answers_are_retried_and_cuts_are_resumed_while_they_get_further(cli, hub, content, photo):
    def answer(handler, number):
        if number <= 2:
            return handler.reply([429, 503][number - 1], Retry_After=1)
        return handler.rest(content, CUT if number <= 6 else None)

    asked = hub(answer)
    assert np.isfinite(cli.matrix(photo, "--no-cache")).all()
    assert [headers["Range"] for headers in asked] == [None] * 3 + [f"bytes={n * CUT}-" for n in (1, 2, 3, 4)]


def test_a_server_that_stays_busy_is_given_up_and_the_next_run_resumes(cli, hub, content, photo):
    hub(lambda handler, number: handler.rest(content, CUT) if number == 1 else handler.reply(500, Retry_After=1))
    cli.refuses("features", photo, "--no-cache", naming="status 500", status=1)
    asked = hub(lambda handler, _: handler.rest(content))
    cli.matrix(photo, "--no-cache")
    assert [headers["Range"] for headers in asked] == [f"bytes={CUT}-"]


@pytest.mark.parametrize("ranges", [True, False])
def test_a_wrong_earlier_part_is_replaced(cli, hub, weights, content, photo, ranges):
    (snapshot(cli, weights) / "model.safetensors.partial").write_bytes(b"wrong")
    asked = hub(lambda handler, _: handler.rest(content) if ranges else handler.reply(200, content))
    cli.matrix(photo, "--no-cache")
    assert len(asked) == (2 if ranges else 1)


def test_the_token_does_not_follow_a_redirect_to_another_server(cli, hub, photo):
    cli.environment["HF_TOKEN"] = "made-up\n"
    with server(lambda handler, _: handler.reply(403)) as (elsewhere, there):
        here = hub(lambda handler, number: handler.reply(302, Location="/again" if number == 1 else elsewhere))
        cli.refuses("features", photo, "--no-cache", naming="Check HF_TOKEN", status=1)
    assert [headers["Authorization"] for headers in here + there] == ["Bearer made-up", "Bearer made-up", None]


@pytest.mark.parametrize("home", ["~/hf", "$HOME/hf", "${HOME}/hf"])
def test_the_cache_folder_is_expanded(cli, weights, photo, home):
    (snapshot(cli, weights) / weights.name).symlink_to(weights)
    cli.environment |= {"HOME": str(cli.folder), "HF_HOME": home, "HF_HUB_OFFLINE": "1"}
    assert cli.matrix(photo, "--no-cache", "--input-size", 14).shape == (1, 384)


@pytest.mark.parametrize("waiting_for", ["another run", "Trying again"])
def test_ctrl_c_ends_a_wait(cli, hub, weights, photo, waiting_for):
    hub(lambda handler, _: handler.reply(429, Retry_After=300))
    folder = os.open(snapshot(cli, weights), os.O_RDONLY)
    if waiting_for == "another run":
        fcntl.flock(folder, fcntl.LOCK_EX)
    command = [PROGRAM, "features", photo, "--no-cache", "-o", cli.fresh(".npy")]
    with subprocess.Popen(command, env=cli.environment, stderr=subprocess.PIPE, text=True) as job:
        try:
            assert any(waiting_for in line for line in job.stderr)
            job.send_signal(signal.SIGINT)
            assert job.wait(60) == 130
        finally:
            job.kill()
            os.close(folder)
