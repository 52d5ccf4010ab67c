"""Tables that are too large for one machine, on Dask."""

from importlib.util import find_spec

if not find_spec("distributed"):
    raise ImportError("Partitioned data needs the dask extra: pip install 'fewlabel[dask]'.")

from ._cluster import connect
from ._collections import fit, label, predict, predict_proba
from ._fitting import Verdicts, fit_sample, judge_part, split_verdicts
from ._partitions import Partitions, completed
from ._sample import Piece, Plan, plan_sample

__all__ = [
    "Partitions",
    "Piece",
    "Plan",
    "Verdicts",
    "completed",
    "connect",
    "fit",
    "fit_sample",
    "judge_part",
    "label",
    "plan_sample",
    "predict",
    "predict_proba",
    "split_verdicts",
]
