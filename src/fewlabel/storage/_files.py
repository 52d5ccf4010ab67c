"""The model file: a zip archive of a header, objects in JSON, and the bytes of arrays."""

import json
import math
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from ..tables import staged
from ._packing import PLAIN_KINDS, Packer, unpack_model
from ._state import MIGRATIONS

_HEADER, _OBJECTS, _ARRAYS = "fewlabel.json", "objects.json", "arrays.bin"
# A zip archive starts with the name of its first member, at this offset.
_FIRST_NAME = slice(30, 30 + len(_HEADER))


def save(model: Any, path: str | PathLike[str], *, row_results: bool = False) -> None:
    """Write a fitted model to a file that holds data and no code.

    The file appears whole or not at all. It holds what predictions need, which for many methods
    includes some training rows in a transformed form: share it as you would the data.

    Parameters
    ----------
    model : estimator
        A fitted estimator of this library, or a pipeline. Its parts may be common scikit-learn
        estimators.
    path : str or path
        The file to write. No suffix is added; ``.fewlabel`` is the usual one.
    row_results : bool, default=False
        Whether to keep ``transduction_``, ``label_distributions_`` and the other results for
        each training row. By default they come back as empty arrays.

    Raises
    ------
    ValueError
        If a part of the model cannot be stored, such as a function, or the file cannot be written.

    Examples
    --------
    >>> import fewlabel, tempfile
    >>> model = fewlabel.SelfTraining().fit([[0], [1], [8], [9]], ["low", None, None, "high"])
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     fewlabel.save(model, f"{folder}/model.fewlabel")
    ...     fewlabel.load(f"{folder}/model.fewlabel").predict([[7]]).tolist()
    ['high']
    """
    if not isinstance(model, BaseEstimator):
        raise ValueError(f"save takes a fitted estimator and then a path, not {model!r:.60}.")
    check_is_fitted(model)
    packer = _pack(model, row_results)
    header = {
        "version": len(MIGRATIONS) + 1,
        "written_by": {name: version(name) for name in ("fewlabel", "scikit-learn")},
    }
    layouts = [[a.dtype.str, a.shape, _order(a)] for a in packer.arrays]
    contents = {_HEADER: header, _OBJECTS: {"arrays": layouts, "objects": packer.objects}}
    with staged(Path(path)) as draft, ZipFile(draft, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in contents.items():
            with archive.open(name, "w") as member:
                member.write(json.dumps(content, separators=(",", ":")).encode())
        with archive.open(_ARRAYS, "w", force_zip64=True) as member:
            for array in packer.arrays:
                member.write(array.tobytes(_order(array)))


def require_savable(estimator: Any) -> None:
    """Refuse, before a long fit, an estimator with a part that a file cannot hold."""
    _pack(estimator, row_results=False)


def load(path: str | PathLike[str]) -> Any:
    """Read a model that ``save`` wrote, in this release or an earlier one.

    No code in the file is run: it can only fill in classes from a fixed list.

    Parameters
    ----------
    path : str or path
        The file.

    Returns
    -------
    estimator
        The fitted model.

    Raises
    ------
    ValueError
        If the file is damaged, is not a model, or comes from a newer release.

    Examples
    --------
    >>> load(__file__)
    Traceback (most recent call last):
    ValueError: ... is not a fewlabel model. ...
    """
    with Path(path).open("rb") as file:
        start = file.read(_FIRST_NAME.stop)
        try:
            with ZipFile(file) as archive:
                header = json.loads(archive.read(_HEADER))
                if header["version"] <= len(MIGRATIONS) + 1:
                    return _read_model(archive, header["version"])
                release = header["written_by"]["fewlabel"]
        except MemoryError:
            raise
        except Exception as error:  # damage can surface as nearly any exception
            if start[_FIRST_NAME] != _HEADER.encode():
                raise ValueError(
                    f"{path} is not a fewlabel model. Make one with fewlabel.save, or with "
                    "`fewlabel label --save`."
                ) from None
            raise ValueError(
                f"{path} is damaged, or comes from a newer fewlabel: {error}. Copy it again, "
                "upgrade fewlabel, or fit the model anew."
            ) from error
    raise ValueError(
        f"{path} was saved by fewlabel {release}, in a newer format. Upgrade fewlabel."
    )


def _pack(model: Any, row_results: bool) -> Packer:
    packer = Packer(row_results)
    try:
        packer.pack(model, "model")
    except ValueError as error:
        raise ValueError(
            f"Cannot save this {type(model).__name__}: {error}. Use another part, or pickle the "
            "model for your own use."
        ) from None
    return packer


def _read_model(archive: ZipFile, format_version: int) -> Any:
    if format_version < 1:
        raise ValueError(f"there is no version {format_version}")
    contents = json.loads(archive.read(_OBJECTS))
    with archive.open(_ARRAYS) as member:
        arrays = [_read_array(member, *layout) for layout in contents["arrays"]]
        if member.read(1):  # reaching the end also verifies the checksum
            raise ValueError("its arrays are longer than it says")
    model = unpack_model(contents["objects"], arrays, format_version)
    if not isinstance(model, BaseEstimator):
        raise ValueError("it holds no estimator")
    return model


def _read_array(member: IO[bytes], spelling: str, shape: list[int], order: Any) -> NDArray[Any]:
    dtype = np.dtype(spelling)
    if dtype.kind not in PLAIN_KINDS:
        raise ValueError(f"it holds an array of {dtype}")
    cells = np.frombuffer(member.read(math.prod(shape) * dtype.itemsize), dtype)
    return cells.reshape(shape, order=order).astype(dtype.newbyteorder("="))


def _order(array: NDArray[Any]) -> Any:
    """A matrix keeps its order in memory, since the rounding of products depends on it."""
    return "F" if array.ndim == 2 and abs(array.strides[0]) < abs(array.strides[1]) else "C"
