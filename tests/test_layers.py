import re

import pytest

from tests.oracle import ROOT

MAY_IMPORT = {
    "core": set(),
    "selfjoin": {"core"},
    "readers": {"core"},
    "fitting": {"core"},
    "algorithms": {"core", "selfjoin", "fitting"},
    "evaluation": {"core", "fitting", "algorithms"},
    "store": {"core", "selfjoin", "readers", "algorithms"},
    "api": {"core", "readers", "algorithms", "evaluation", "store"},
    "cli": {"api", "readers", "algorithms", "evaluation"},
}


@pytest.mark.parametrize("layer", MAY_IMPORT)
def test_imports_point_one_way_and_only_the_command_line_prints(layer):
    code = "".join(file.read_text("utf-8") for file in (ROOT / "recsql" / layer).glob("*.py"))
    imported = set(re.findall(r"from recsql(?:\.| import )(\w+)", code)) & MAY_IMPORT.keys()
    assert imported - {layer} <= MAY_IMPORT[layer]
    assert bool(re.search(r"import click|\bprint\(|sys\.exit", code)) == (layer == "cli")
