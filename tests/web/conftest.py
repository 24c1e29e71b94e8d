import os
import re
import subprocess
import sys
from contextlib import ExitStack

import httpx
import pytest
from fastapi.testclient import TestClient

from recsql.web.app import application


@pytest.fixture
def app_of():
    """A client of the application, in this process."""
    return lambda recommender, key=None: TestClient(
        application(recommender, key), "http://localhost:8000", follow_redirects=False
    )


@pytest.fixture
def http(example, app_of):
    return app_of(example)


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
