"""Choosing the files to write, and writing all of them or none."""

import re
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from itertools import count
from pathlib import Path

from ..tables import check_writable, is_table_name, staged


def default_output(source: Path) -> Path:
    """NAME.labeled.csv, or else NAME.labeled-2.csv and so on: the first may hold typed labels."""
    stem = re.sub(r"\.labeled(-\d+)?$", "", source.stem)
    tags = (".labeled" if number == 1 else f".labeled-{number}" for number in count(1))
    paths = (source.parent / (stem + tag + source.suffix) for tag in tags)
    return next(path for path in paths if not path.exists())


def check_outputs(outputs: Sequence[Path | None], inputs: Sequence[Path]) -> None:
    """Find any path that cannot be written, before the work starts."""
    for path in inputs:
        path.open("rb").close()  # a missing input is the first thing to say
    paths = [path for path in outputs if path is not None]
    for path in paths:
        check_writable(path, inputs)
    if len({path.resolve() for path in paths}) < len(paths):
        raise ValueError("Two of the outputs have the same name. Give each its own.")


def check_model_name(path: Path | None) -> None:
    """``--save`` is easily taken for ``-o``, and would put a model in the place of a table."""
    if path and is_table_name(path):
        raise ValueError(
            f"--save writes a model, not a table: name it like {path.stem}.model. For the labeled "
            f"table, use -o {path}."
        )


def write_all(writers: dict[Path | None, Callable[[Path], object]]) -> None:
    """Run the writer of each path that was asked for; no file changes until all have finished."""
    with ExitStack() as stack:
        for path, write in writers.items():
            if path is not None:
                write(stack.enter_context(staged(path)))
