"""The files of a partitioned table, and the folder that takes the results."""

import os
import re
import secrets
import shutil
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

_SUFFIXES = (".csv", ".tsv", ".parquet", ".pq")
_WILDCARD = re.compile(r"[*?[]")


class PartFile(NamedTuple):
    """A part: its full path, its name within the table, and its size and time when found."""

    path: Path
    name: str
    stamp: tuple[int, int]

    def require_unchanged(self) -> None:
        """A part is read more than once, and its rows are known by their position."""
        if _stamp(self.path) != self.stamp:
            raise ValueError(f"{self.path} changed during the run.")


def module_for(args: Namespace) -> str:
    """The module that runs a command: its own, unless it is to label a folder or a pattern."""
    if "scheduler" not in args:
        if args.file.is_dir():
            raise ValueError(
                f"`fewlabel {args.command}` takes one file, and {args.file} is a folder."
            )
        return args.command
    if args.file.is_dir() or (not args.file.exists() and _WILDCARD.search(str(args.file))):
        return "partitioned"
    if args.scheduler and args.file.exists():
        raise ValueError(f"--scheduler is for a folder or a pattern, and {args.file} is one file.")
    return args.command


def find_parts(source: Path) -> tuple[list[PartFile], list[str]]:
    """The parts in order of name, and the names of other files that lie among them."""
    root, pattern = source, "**/*"
    if not source.is_dir():
        root = next(f for f in source.parents if f.is_dir() or not _WILDCARD.search(str(f)))
        pattern = source.relative_to(root).as_posix()
    found = {path.relative_to(root).as_posix(): path for path in root.glob(pattern)}
    # Tools keep their bookkeeping in names such as _SUCCESS, _temporary and .part-0.crc.
    names = sorted(
        n for n, path in found.items() if path.is_file() and not re.search(r"(^|/)[._]", n)
    )
    parts = [
        PartFile(found[name].absolute(), name, _stamp(found[name]))
        for name in names
        if name.lower().endswith(_SUFFIXES)
    ]
    if not parts:
        raise ValueError(f"There are no CSV, TSV or Parquet files in {source}.")
    return parts, [name for name in names if not name.lower().endswith(_SUFFIXES)]


def check_output_folder(output: Path, source: Path, others: Sequence[Path | None]) -> None:
    """Refuse, before any long work, a folder that the finished one could not take the place of."""
    folder = output.resolve()
    if source.is_dir() and folder.is_relative_to(source.resolve()):
        raise ValueError(f"{output} is within the input, and would be read as part of it later.")
    if not folder.parent.is_dir():
        raise ValueError(f"Cannot write {output}: there is no folder {output.parent}.")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise ValueError(f"{output} exists and is not an empty folder. Delete it, or name another.")
    if os.path.ismount(folder) or folder == Path.cwd():
        raise ValueError(f"{output} cannot be replaced in one step. Name a new folder within it.")
    for path in filter(None, others):
        if path.resolve().is_relative_to(folder):
            raise ValueError(f"{output} is for the parts alone. Put {path.name} elsewhere.")


@contextmanager
def staged_folder(output: Path, parts: Sequence[PartFile]) -> Iterator[Path]:
    """Yield a hidden folder to write the parts to, which becomes ``output`` if all goes well."""
    folder = output.resolve()
    draft = folder.with_name(f".{folder.name}.incomplete-{secrets.token_hex(4)}")
    expected = {draft / part.name for part in parts}
    try:
        draft.mkdir()
        if folder.exists():
            shutil.copymode(folder, draft)
        for subfolder in {path.parent for path in expected}:
            subfolder.mkdir(parents=True, exist_ok=True)
        yield draft
        written = {path for path in draft.rglob("*") if path.is_file()}
        if missing := expected - written:
            raise ValueError(f"Cannot write {output}: {min(missing).name} did not arrive.")
        for path in written - expected:  # what a killed worker had begun
            path.unlink()
        if folder.exists():
            folder.rmdir()
        draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _stamp(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns
