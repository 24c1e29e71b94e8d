import re
from dataclasses import fields
from pathlib import Path

import pytest

from recsql.algorithms import ALGORITHMS, build, spec_of
from recsql.fitting.timely import Timely

PAGE = (Path(__file__).parents[2] / "docs" / "models.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", ALGORITHMS)
def test_the_manual_gives_every_algorithms_defaults(name):
    row = next(line for line in PAGE.splitlines() if line.startswith(f"| `{name}` |"))
    settings = re.findall(r"`(\w+=[^`]*)`", row.split("|")[-2])
    assert build(f"{name}:{','.join(settings)}") == build(name)
    shared = len(fields(Timely)) * isinstance(build(name), Timely)  # given once, under Time
    assert name == "blend" or len(settings) + shared == spec_of(build(name)).count("=")
