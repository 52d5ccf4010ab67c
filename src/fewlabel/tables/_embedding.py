"""Free text as the vectors of a pretrained sentence model, run through ONNX."""

from dataclasses import dataclass
from functools import lru_cache
from importlib.util import find_spec
from itertools import groupby
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import polars as pl
from sklearn.preprocessing import normalize

from ..core import Floats, progress
from ._cells import as_text, tidy_or_missing

_NETWORKS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_MAX_TOKENS = 256
_BATCH_TOKENS = 2_048


@dataclass
class EmbeddingCoder:
    """The mean of a text's token vectors, at unit length; zeros for a missing text."""

    kind: ClassVar[str] = "embedding"
    model: str
    width: int
    verbose: bool = False

    @classmethod
    def learn(cls, model: str, verbose: bool) -> Self:
        """Open the model, to fail early and to find its width."""
        return cls(model, _embed(["a"], model, verbose=False).shape[1], verbose)

    def names(self) -> list[str]:
        return [f"embedding {j}" for j in range(self.width)]

    def encode(self, cells: pl.Series) -> Floats:
        filled = tidy_or_missing(cells).is_not_null()
        X = np.zeros((len(cells), self.width), dtype=np.float32)
        if filled.any():
            texts = as_text(cells).filter(filled).str.strip_chars()
            vectors = _embed(texts.unique().sort().to_list(), self.model, self.verbose)
            X[filled.to_numpy()] = vectors[texts.rank("dense").to_numpy() - 1]
        return X


def _embed(texts: list[str], model: str, verbose: bool) -> Floats:
    tokenizer, network = _open(model)
    tokens = [np.array(encoding.ids) for encoding in tokenizer.encode_batch(texts)]
    # Batches of one length need no padding, which is faster and keeps quantized models accurate.
    order = sorted(range(len(texts)), key=lambda row: len(tokens[row]))
    batches = []
    for length, rows in groupby(order, key=lambda row: len(tokens[row])):
        ids = np.array([tokens[row] for row in rows], dtype=np.int64)
        batches += np.array_split(ids, -(-len(ids) * length // _BATCH_TOKENS))
    vectors = [_run(network, ids) for ids in progress(batches, "Embedding texts", verbose)]
    return normalize(np.concatenate(vectors))[np.argsort(order)]


def _run(network: Any, ids: np.ndarray) -> Floats:
    inputs = {
        "input_ids": ids,
        "attention_mask": np.ones_like(ids),
        "token_type_ids": np.zeros_like(ids),
    }
    vectors = network.run(None, {given.name: inputs[given.name] for given in network.get_inputs()})
    return vectors[0].mean(axis=1) if vectors[0].ndim == 3 else vectors[0]


@lru_cache(maxsize=1)
def _open(model: str) -> tuple[Any, Any]:
    if not all(map(find_spec, ("onnxruntime", "tokenizers", "huggingface_hub"))):
        raise ImportError("Embedding texts needs the text extra: pip install 'fewlabel[text]'.")
    import onnxruntime
    import tokenizers

    tokenizer = tokenizers.Tokenizer.from_file(_locate(model, ("tokenizer.json",)))
    tokenizer.padding, tokenizer.truncation = None, tokenizers.Truncation(_MAX_TOKENS)
    network = onnxruntime.InferenceSession(
        _locate(model, _NETWORKS), providers=["CPUExecutionProvider"]
    )
    return tokenizer.compile(), network


def _locate(model: str, names: tuple[str, ...]) -> str:
    """The first of some files that a model has, in its folder or on the Hugging Face hub."""
    from huggingface_hub import errors, hf_hub_download

    for name in names:
        if Path(model).is_dir():
            if Path(model, name).is_file():
                return str(Path(model, name))
            continue
        try:
            return hf_hub_download(model, name)
        except errors.RemoteEntryNotFoundError:
            continue
        except (OSError, ValueError) as error:
            raise ValueError(
                f"The embedding {model!r} is not a folder, and could not be fetched from the "
                "Hugging Face hub. Check its name and the connection."
            ) from error
    raise ValueError(
        f"The embedding {model!r} has no {names[-1]}. Use a model that was exported to ONNX, "
        "such as Xenova/all-MiniLM-L6-v2."
    )
