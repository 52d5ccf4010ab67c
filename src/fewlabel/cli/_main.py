"""Running a command, and ending it in one clear line if it fails."""

import atexit
import gc
import importlib
import io
import json
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from ._parser import build_parser
from ._part_files import module_for

_FAILED, _INTERRUPTED = 1, 130


def main(argv: Sequence[str] | None = None) -> int:
    """Run the ``fewlabel`` command.

    Parameters
    ----------
    argv : list of str, default=None
        The words after ``fewlabel``; those of this process by default.

    Returns
    -------
    int
        The exit status: 0 if done, 1 if the input or output is at fault, 130 if interrupted.
    """
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a console may lack a label's letters
    if argv is None:
        # Collecting among the libraries' many objects, at import and at exit, takes half a second.
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
    parser = build_parser()
    args = parser.parse_args(argv)
    if args.command is None:
        parser.print_help()
        return 0
    args.verbose = sys.stderr.isatty()
    try:
        # Imported only now, so that --help does not wait for scikit-learn.
        command = importlib.import_module(f"._{module_for(args)}", __package__)
        with warnings.catch_warnings(record=True) as caught, _explaining_dense_only():
            warnings.simplefilter("default")
            summary = command.run(args)
        summary["notes"] += _worth_telling(caught)
        print(json.dumps(summary, indent=2) if args.json else command.describe(summary), flush=True)
    except KeyboardInterrupt:
        print("fewlabel: interrupted.", file=sys.stderr)
        return _INTERRUPTED
    except BrokenPipeError:  # the reader, such as head, has seen enough
        sys.stdout = io.StringIO()
    except (ValueError, OSError, MemoryError, ImportError) as error:
        print(f"fewlabel: {_one_line(error)}", file=sys.stderr)
        if argv is None:  # on a full disk, a half-written workbook would complain again at exit
            sys.unraisablehook = lambda _: None
        return _FAILED
    return 0


@contextmanager
def _explaining_dense_only() -> Iterator[None]:
    """scikit-learn refuses a sparse matrix with a TypeError, and advice for programmers."""
    try:
        yield
    except TypeError as error:
        if "dense data is required" not in str(error):
            raise
        raise ValueError(
            "An estimator in --method cannot learn from free text. Choose another, or leave out "
            "the text columns with --ignore."
        ) from error


def _worth_telling(caught: list[warnings.WarningMessage]) -> list[str]:
    """Warnings that are about the data, and that the summary does not hold already."""
    from ..tables import LeftOutWarning

    told = [
        " ".join(str(warning.message).split())
        for warning in caught
        if issubclass(warning.category, UserWarning) and warning.category is not LeftOutWarning
    ]
    return list(dict.fromkeys(told))


def _one_line(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"Cannot open {error.filename}: {error.strerror}."
    return " ".join(str(error).splitlines()) or "There is not enough memory for this table."
