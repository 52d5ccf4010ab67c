"""Embeddings, through a tiny model that is built here: each token's vector is a row of a table."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from onnx import TensorProto, helper, numpy_helper, save
from tokenizers import Tokenizer, models, pre_tokenizers

from fewlabel import TableEncoder

VECTORS = np.array([[1, 1, 1], [3, 0, 0], [0, 4, 0]], dtype=np.float32)


@pytest.fixture
def folder(tmp_path):
    tokenizer = Tokenizer(models.WordLevel({"?": 0, "cat": 1, "dog": 2}, unk_token="?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.save(str(tmp_path / "tokenizer.json"))
    graph = helper.make_graph(
        [helper.make_node("Gather", ["table", "input_ids"], ["tokens"])],
        "lookup",
        [helper.make_tensor_value_info("input_ids", TensorProto.INT64, ["texts", "length"])],
        [helper.make_tensor_value_info("tokens", TensorProto.FLOAT, ["texts", "length", 3])],
        [numpy_helper.from_array(VECTORS, "table")],
    )
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 13)])
    save(model, tmp_path / "model.onnx")
    return tmp_path


def test_each_text_gets_its_mean_vector_in_order(folder):
    encoder = TableEncoder(embedding=folder)
    X = encoder.fit_transform(["dog cat", "dog", None, "cat cat cat", "dog"])
    assert [block.kind for block in encoder.blocks_] == ["words", "embedding"]
    expected = [[0.6, 0.8, 0], [0, 1, 0], [0, 0, 0], [1, 0, 0], [0, 1, 0]]
    assert_allclose(X[:, encoder.blocks_[1].span].toarray(), expected, atol=1e-6)


def test_a_folder_without_a_network_is_refused(folder):
    (folder / "model.onnx").unlink()
    with pytest.raises(ValueError, match="exported to ONNX"):
        TableEncoder(embedding=folder).fit(["dog", "cat"])
