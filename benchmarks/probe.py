"""Times one Python statement in a warm process: `probe SETUP [STATEMENT BEFORE AFTER]`.

The code sees the data set's facts as variables. With SETUP alone it times nothing itself, and the
whole process is what counts.
"""

import json
import sys
from pathlib import Path
from time import perf_counter
from typing import Any

LONG = 5.0  # seconds; warming up is no part of a call this slow
WARMING = 0.5  # seconds of calls that do not count
MEASURING = 0.5


def median_time(names: dict[str, Any], statement: str, before: str, after: str) -> float:
    code = compile(statement, "<statement>", "exec")

    def calls(duration: float) -> list[float]:
        times: list[float] = []
        end = perf_counter() + duration
        while not times or perf_counter() < end:
            exec(before, names)
            start = perf_counter()
            exec(code, names)
            times.append(perf_counter() - start)
            exec(after, names)
        return sorted(times)

    times = calls(0)
    if times[0] < LONG:
        calls(WARMING)  # recsql moves a model into memory only once it is asked again
        times = calls(MEASURING)
    return times[len(times) // 2]


def main(setup: str, *timed: str) -> None:
    names = json.loads(Path("facts.json").read_text())
    exec(setup, names)
    if timed:
        print(median_time(names, *timed))


if __name__ == "__main__":
    main(*sys.argv[1:])
