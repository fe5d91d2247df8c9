"""Writing a trained network as a checkpoint."""

import io
import warnings
from pathlib import Path

import onnx
import orjson
import torch
from safetensors.numpy import save
from torch import nn

from causal_tagger.checkpoint.folder import MANIFEST, WEIGHTS, Checkpoint, checksum
from causal_tagger.checkpoint.weights import pack, unpack
from causal_tagger.model.network import Network

_UNSEALED = (MANIFEST, "README.md", "metrics.csv", "evaluation.json")


def write_json(value: object, path: Path, *, indent: bool = True) -> None:
    path.write_bytes(orjson.dumps(value, option=orjson.OPT_INDENT_2 * indent | orjson.OPT_APPEND_NEWLINE))


def write_weights(network: Network, folder: Path) -> None:
    """The network is left holding the rounded weights, so that calibration sees what users will load."""
    packed = pack({name: values.cpu().contiguous().numpy() for name, values in network.own_weights().items()})
    (folder / WEIGHTS).write_bytes(save(packed))
    network.load_state_dict({name: torch.from_numpy(values) for name, values in unpack(packed).items()}, strict=False)


def write_graphs(network: Network, columns: int, folder: Path) -> None:
    for part, module in network.cpu().eval().named_children():
        (folder / f"{part}.onnx").write_bytes(_graph_without_weights(module, columns))


def _graph_without_weights(module: nn.Module, columns: int) -> bytes:
    example = (torch.zeros(2, 3, columns, dtype=torch.int32), torch.tensor([3, 2]))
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
    graph = model.graph
    # The weights came out as inputs. As external constants, onnxruntime can fold and pack them when it loads.
    del graph.input[len(example) :]
    for name, values in module.state_dict().items():
        weight = graph.initializer.add(name=name, dims=values.shape, data_type=onnx.TensorProto.FLOAT)
        weight.data_location = onnx.TensorProto.EXTERNAL
        weight.external_data.add(key="location", value=WEIGHTS)
    for node in graph.node:
        node.ClearField("doc_string")  # stack traces, with this machine's paths
    return model.SerializeToString()


def write_manifest(checkpoint: Checkpoint) -> None:
    """Seal the files that loading reads."""
    folder = checkpoint.folder
    files = [path for path in sorted(folder.rglob("*")) if path.is_file() and path.name not in _UNSEALED]
    checkpoint.checksums = {path.relative_to(folder).as_posix(): checksum(path.read_bytes()) for path in files}
    write_json(checkpoint.manifest(), folder / MANIFEST)
