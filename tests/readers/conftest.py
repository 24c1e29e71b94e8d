import pytest


@pytest.fixture
def file(tmp_path, monkeypatch):
    """Writes text or bytes to a file in the working directory, and returns its name."""
    monkeypatch.chdir(tmp_path)

    def write(content, name="r.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    return write
