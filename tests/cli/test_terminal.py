import re
from queue import Queue

from recsql.cli import terminal


def test_without_a_terminal_a_long_step_is_told_in_lines_until_it_ends(monkeypatch):
    lines, bar = Queue(), terminal.Bar()
    monkeypatch.setattr(terminal, "LINE_SECONDS", 0.01)
    monkeypatch.setattr("sys.stderr.isatty", lambda: False)
    monkeypatch.setattr("click.echo", lambda line, err: lines.put((line, err)))
    bar("Training", 1, 4)
    for _ in range(2):  # though the step reports nothing more
        line, on_stderr = lines.get(timeout=60)
        assert on_stderr and re.fullmatch(r"\d\d:\d\d:\d\d Training, 25%", line)
    bar.clear()
    monkeypatch.setattr(terminal, "LINE_SECONDS", 3600)
    printed = lines.qsize()
    bar("A short step", 0, 0)
    bar.clear()
    assert lines.qsize() == printed
