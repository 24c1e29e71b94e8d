import pytest


@pytest.fixture(autouse=True)
def _messages_name_flags(flags):
    """A test of the wording for Python puts that back in force."""


@pytest.fixture
def file(tmp_path, monkeypatch):
    """Writes text or bytes to a file in the working directory, and returns its name."""
    monkeypatch.chdir(tmp_path)

    def write(content, name="r.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    return write
