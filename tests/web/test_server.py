"""The command itself, in a process of its own."""

import itertools
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress
from importlib.util import find_spec

import httpx
import pytest

from recsql import Recommender
from recsql.web import server
from tests.checks import needs


@pytest.mark.parametrize("host", ["0.0.0.0", "::", ""])
@pytest.mark.parametrize("key", ["", " "])
def test_it_listens_beyond_loopback_only_with_a_key(run, path, monkeypatch, host, key):
    monkeypatch.setenv("RECSQL_API_KEY", key)
    assert "Set RECSQL_API_KEY" in run("serve", "--host", host, code=1).stderr
    assert not path.exists()


def test_a_port_in_use_and_a_period_with_no_unit_are_told(run):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port" in run("serve", "--port", taken.getsockname()[1], code=1).stderr
    assert "such as 90s" in run("serve", "--refresh-every", "5", code=2).stderr


def test_connections_send_small_packets_at_once():
    with (
        server.listening("127.0.0.1", 0, None) as listener,
        socket.create_connection(listener.getsockname()),
        listener.accept()[0] as accepted,
    ):
        assert accepted.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)


def test_an_idle_server_lets_go_of_a_replaced_file_and_is_unhealthy_without_one(serve, path):
    http, new = serve(), path.with_name("new.db")
    row = {"user_id": 1, "item_id": 2, "rating": 3}
    with Recommender(new) as other:
        other.rate("new", 2, 5)
    assert http.post("/api/ratings", json=[row]).is_success
    path.unlink()
    deadline = time.monotonic() + 60
    while path.with_name("recsql.db-shm").exists():
        assert time.monotonic() < deadline
        time.sleep(0.02)
    refused = http.get("/healthz"), http.post("/api/ratings", json=[row])
    assert [each.status_code for each in refused] == [503, 503]
    assert path.name not in refused[0].text and not path.exists()
    new.rename(path)
    assert http.get("/healthz").is_success and http.post("/api/ratings", json=[row]).is_success
    with Recommender(path) as after:
        assert ({row.user_id for row in after.export()}, after.check()) == ({"1", "new"}, [])


def test_it_creates_a_missing_file_and_leaves_it_whole_when_told_to_stop(serve, path):
    http = serve(RECSQL_API_KEY="k")
    assert http.base_url.host == "127.0.0.1" and http.get("/").status_code == 401
    row = {"user_id": 1, "item_id": 2, "rating": 3}
    assert http.post("/api/ratings", json=[row], headers={"authorization": "Bearer k"}).is_success
    http.process.terminate()
    assert http.process.wait() == 0
    assert [file.name for file in path.parent.iterdir()] == [path.name]


def test_no_acknowledged_write_is_lost_to_kill_9(serve, path):
    http, acknowledged = serve(), []

    def write(writer):
        with suppress(httpx.TransportError):
            for number in itertools.count():
                rows = [{"user_id": f"{writer}-{number}", "item_id": i, "rating": 1} for i in "ab"]
                if http.post("/api/ratings", json=rows).is_success:
                    acknowledged.append(rows[0]["user_id"])
                if len(acknowledged) > 60:
                    http.process.kill()

    writers = [threading.Thread(target=write, args=[n]) for n in range(4)]
    for step in ("start", "join"):
        for writer in writers:
            getattr(writer, step)()
    with Recommender(path) as after:
        counts = dict(after.sql("SELECT user_id, count(*) FROM ratings GROUP BY 1").rows)
        assert counts.keys() >= {*acknowledged} and {*counts.values()} == {2}
        assert len(acknowledged) > 60 and after.check() == []


def test_it_refreshes_a_stale_model_and_serves_throughout(example, serve):
    example.use(example.train("popular").name)
    http = serve("--refresh-every", "0.1s")
    rows = [{"user_id": f"fan{n}", "item_id": "hit", "rating": 5} for n in range(9)]
    http.post("/api/ratings", json=rows)
    deadline = time.monotonic() + 60
    while http.get("/api/recommend?user=7").json()[0]["item_id"] != "hit":
        assert time.monotonic() < deadline
        time.sleep(0.05)
    assert http.process.stdout.readline() in ("Trained popular.\n", "No model is stale.\n")


@needs(find_spec("schemathesis"), "the test-all extra")
def test_schemathesis_finds_no_failure_and_no_answer_outside_the_schema(example, serve, tmp_path):

    example.use(example.train("item-knn").name)
    http = serve(RECSQL_API_KEY="k")
    checks = "not_a_server_error,status_code_conformance,response_schema_conformance,ignored_auth"
    done = subprocess.run(
        [
            *(sys.executable, "-m", "schemathesis.cli", "run", f"{http.base_url}/openapi.json"),
            *("-H", "Authorization: Bearer k", "--checks", checks, "--seed", "0", "-n", "40"),
            *("--phases", "examples,coverage,fuzzing"),
        ],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout[-5000:] + done.stderr[-2000:]
    assert "Tested: 16" in done.stdout
