"""The fast path: a BiLSTM checkpoint on the CPU, without torch."""

import onnxruntime

from causal_tagger.arrays import Arrays
from causal_tagger.checkpoint import int8
from causal_tagger.checkpoint.folder import Checkpoint
from causal_tagger.checkpoint.weights import unpack
from causal_tagger.inference.engine import Engine

_BATCH_TOKENS = 800


def _usable_cores() -> int:
    """Left to itself, onnxruntime takes every core of the machine, whatever the process's affinity or quota."""
    from loky import cpu_count

    return cpu_count()


def onnx_engine(checkpoint: Checkpoint, *, threads: int | None) -> Engine:
    packed, sessions = checkpoint.packed_weights(), {}
    if int8.GRAPH in checkpoint.checksums:
        weights = int8.int8_weights(packed, checkpoint.config.model)
        sessions["tagger"] = _session(checkpoint.read(int8.GRAPH), weights, threads)
    for part in ("tagger", "screen"):
        if f"{part}.onnx" in checkpoint.checksums:
            own = {name.removeprefix(f"{part}."): v for name, v in packed.items() if name.startswith(f"{part}.")}
            sessions[part] = _session(checkpoint.read(f"{part}.onnx"), unpack(own), threads)
    return Engine(lambda part, batch: sessions[part].run(None, batch)[0], _BATCH_TOKENS)


def _session(graph: bytes, weights: Arrays, threads: int | None) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads or _usable_cores()
    options.enable_mem_pattern = False  # it caches a plan for every batch shape, so memory would creep
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    values = [onnxruntime.OrtValue.ortvalue_from_numpy(array) for array in weights.values()]
    options.add_external_initializers(list(weights), values)
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
