"""What ``benchmarks.speed`` measures, and the log that keeps it."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from benchmarks.timing import Timing

# The size of an input that is read from a file.
STORED = "stored"


@dataclass(frozen=True)
class Result:
    """Our timing on one input, and each rival's."""

    case: str
    source: str
    n_rows: int
    size: str
    ours: Timing
    rivals: dict[str, Timing]

    @property
    def input(self) -> str:
        return f"{self.source} {self.n_rows:,}"


def append_result(log: Path, result: Result) -> None:
    """Add one line of JSON."""
    with log.open("a") as file:
        print(json.dumps(asdict(result)), file=file)


def read_results(log: Path) -> list[Result]:
    """The latest result for each case and input."""
    latest = {}
    for fields in map(json.loads, log.read_text().splitlines()):
        rivals = {side: Timing(**timing) for side, timing in fields["rivals"].items()}
        result = Result(**fields | {"ours": Timing(**fields["ours"]), "rivals": rivals})
        latest[result.case, result.input] = result
    return list(latest.values())
