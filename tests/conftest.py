import os
import re
import sqlite3
import subprocess
import sys
from contextlib import ExitStack, closing

import httpx
import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from recsql import Recommender
from recsql.cli import cli, terminal
from recsql.messages.remedies import worded
from recsql.messages.shell_wording import ShellWording
from tests.oracle import EXAMPLE, FILMS

pytest.register_assert_rewrite("tests.checks")
settings.register_profile(
    "recsql",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("recsql")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "recsql.db"


@pytest.fixture
def empty(path):
    """A recommender whose file does not exist yet."""
    with Recommender(path) as recommender:
        yield recommender


@pytest.fixture(scope="session")
def example_file(tmp_path_factory):
    file = tmp_path_factory.mktemp("example") / "recsql.db"
    with Recommender(file) as recommender:
        recommender.import_ratings(EXAMPLE)
        recommender.import_items(FILMS)
    return file


@pytest.fixture
def example(empty, path, example_file):
    """The 35 ratings of the worked example, with titles and tags."""
    path.write_bytes(example_file.read_bytes())
    empty.ping()  # opens it
    return empty


@pytest.fixture
def client(path):
    """A bare connection, as any other program would have."""
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        yield connection


@pytest.fixture
def flags():
    """The library's messages name flags and commands, as they do on the command line."""
    with worded(ShellWording()):
        yield


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs the command in the folder that holds `path`, and checks its exit code."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("RECSQL_DB", raising=False)
    monkeypatch.setattr(terminal, "LINE_SECONDS", 3600)  # or stderr would depend on the clock

    def invoke(*arguments, code=0, stdin=None):
        result = CliRunner().invoke(cli, [*map(str, arguments)], stdin, catch_exceptions=False)
        assert result.exit_code == code, result.output
        if code == 1:
            assert result.stderr.startswith("Error: ") and result.stderr.count("\n") == 1
        return result

    return invoke


@pytest.fixture
def serve(path):
    """Starts `recsql serve` on a free port of loopback. The client has the `process` too."""
    with ExitStack() as stack:

        def start(*arguments, **settings):
            command = [sys.executable, "-m", "recsql", "serve", "--db", path, "--port", "0"]
            usual = {name: value for name, value in os.environ.items() if "RECSQL" not in name}
            process = subprocess.Popen(
                [*command, *arguments], env=usual | settings, stdout=subprocess.PIPE, text=True
            )
            stack.enter_context(process)
            stack.callback(process.terminate)
            address = re.search(r"http://\S+", process.stdout.readline())[0]
            client = stack.enter_context(
                httpx.Client(base_url=address, trust_env=False, timeout=60)
            )
            client.process = process
            return client

        yield start
