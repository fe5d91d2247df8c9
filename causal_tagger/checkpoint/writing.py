"""Writing a trained network as a checkpoint."""

import io
import warnings
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import onnx
import onnx.parser
import torch
from safetensors.numpy import load_file, save
from torch import nn

from causal_tagger.arrays import Arrays
from causal_tagger.checkpoint import int8
from causal_tagger.checkpoint.folder import MANIFEST, SEEN, WEIGHTS, Checkpoint, checksum, write_json
from causal_tagger.checkpoint.weights import pack
from causal_tagger.config import Architecture
from causal_tagger.corpus.identity import KnownTexts
from causal_tagger.model.features import column_tables
from causal_tagger.model.network import Network

_UNSEALED = (MANIFEST, "README.md", "metrics.csv", "evaluation.json")


def write_weights(weights: Arrays, config: Architecture, folder: Path) -> None:
    (folder / WEIGHTS).write_bytes(save(pack(weights, int8_lstm=int8.suits(config))))


def write_graphs(network: Network, config: Architecture, sample: Arrays, labels: int, folder: Path) -> None:
    """`sample` is a batch of ordinary text. No graph holds weights, so that a checkpoint stores them once."""
    network.cpu().eval()
    if network.screen:
        (folder / "screen.onnx").write_bytes(_traced(network.screen, config))
    if int8.suits(config):
        with torch.no_grad():
            inputs = network.tagger.lstm_inputs(torch.from_numpy(sample["features"]))  # type: ignore[operator]
        limit = float(np.quantile(inputs.abs().numpy(), 0.9999))
        weights = int8.int8_weights(load_file(folder / WEIGHTS), config)
        model = onnx.parser.parse_model(int8.int8_graph(config, labels, limit))
        (folder / int8.GRAPH).write_bytes(_with_external_weights(model, weights))
    else:
        (folder / "tagger.onnx").write_bytes(_traced(network.tagger, config))


def _traced(module: nn.Module, config: Architecture) -> bytes:
    example = (torch.zeros(2, 3, len(column_tables(config.features)), dtype=torch.int32), torch.tensor([3, 2]))
    exported = io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # the tracer is deprecated, but its successor fixes an LSTM's length
        torch.onnx.export(
            module,
            example,
            exported,  # type: ignore[arg-type]
            dynamo=False,
            export_params=False,
            keep_initializers_as_inputs=True,  # or weights that happen to be equal are merged
            do_constant_folding=False,
            opset_version=18,
            input_names=["features", "lengths"],
            output_names=["scores"],
            dynamic_axes={"features": {0: "rows", 1: "steps"}, "lengths": {0: "rows"}, "scores": {0: "rows"}},
        )
    model = onnx.load_from_string(exported.getvalue())
    del model.graph.input[len(example) :]  # the weights came out as inputs
    for node in model.graph.node:
        node.ClearField("doc_string")  # stack traces, with this machine's paths
    return _with_external_weights(model, {name: values.numpy() for name, values in module.state_dict().items()})


def _with_external_weights(model: onnx.ModelProto, weights: Arrays) -> bytes:
    """As constants, onnxruntime can fold and pack them when it loads."""
    for name, values in weights.items():
        kind = onnx.helper.np_dtype_to_tensor_dtype(values.dtype)
        weight = model.graph.initializer.add(name=name, dims=values.shape, data_type=kind)
        weight.data_location = onnx.TensorProto.EXTERNAL
        weight.external_data.add(key="location", value=WEIGHTS)
    return model.SerializeToString()


def write_seen(texts: Mapping[str, KnownTexts], folder: Path) -> None:
    (folder / SEEN).write_bytes(save({part: known.rows for part, known in texts.items()}))


def write_manifest(checkpoint: Checkpoint) -> None:
    """Seal the files that loading reads."""
    folder = checkpoint.folder
    files = [path for path in sorted(folder.rglob("*")) if path.is_file() and path.name not in _UNSEALED]
    checkpoint.checksums = {path.relative_to(folder).as_posix(): checksum(path.read_bytes()) for path in files}
    write_json(checkpoint.manifest(), folder / MANIFEST)
