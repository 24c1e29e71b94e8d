"""A PostgreSQL server of the tests' own, on a free port of loopback."""

import os
import shutil
import socket
import subprocess
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.checks import needs

PASSWORD = "s3cret-w0rd"
_FOLDERS = [os.environ["PATH"], *map(str, Path("/usr/lib/postgresql").glob("*/bin"))]
_CONTROL = shutil.which("pg_ctl", path=os.pathsep.join(_FOLDERS))
needs_postgres = needs(_CONTROL and find_spec("psycopg"), "the postgres extra and PostgreSQL")


@contextmanager
def running():
    """Its URL, less the name of a database."""
    user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with TemporaryDirectory() as folder:

        def control(*arguments):
            command = [_CONTROL, "--silent", "-D", "data", *arguments]
            subprocess.run(command, cwd=folder, user=user, check=True)

        Path(folder, "password").write_text(PASSWORD)
        if user:
            shutil.chown(folder, user)
        control("init", "-o", "-U shop -A scram-sha-256 --pwfile password -E UTF8 --no-locale -N")
        control("start", "-l", "log", "-o", f"-h 127.0.0.1 -p {port} -k '' -F")
        try:
            yield f"postgresql://shop:{PASSWORD}@127.0.0.1:{port}"
        finally:
            control("stop", "-m", "immediate")
