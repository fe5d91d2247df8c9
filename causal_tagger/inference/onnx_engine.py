"""The fast path: a BiLSTM checkpoint on the CPU, without torch."""

import onnxruntime

from causal_tagger.arrays import Arrays, Floats
from causal_tagger.checkpoint.folder import Checkpoint


def _usable_cores() -> int:
    """Left to itself, onnxruntime takes every core of the machine, whatever the process's affinity or quota."""
    from loky import cpu_count

    return cpu_count()


class OnnxEngine:
    """Float32 throughout: dynamic int8 would make a sentence's scores depend on the rest of its batch."""

    def __init__(self, checkpoint: Checkpoint, *, threads: int | None) -> None:
        weights = checkpoint.weights()
        self._sessions = {}
        for part in ("tagger", "screen"):
            if f"{part}.onnx" not in checkpoint.checksums:
                continue
            options = onnxruntime.SessionOptions()
            options.intra_op_num_threads = threads or _usable_cores()
            options.enable_mem_pattern = False  # it caches a plan for every batch shape, so memory would creep
            options.add_session_config_entry("session.intra_op.allow_spinning", "0")
            # The graph holds no weights, so that a checkpoint stores them once.
            own = {name.removeprefix(f"{part}."): v for name, v in weights.items() if name.startswith(f"{part}.")}
            values = [onnxruntime.OrtValue.ortvalue_from_numpy(array) for array in own.values()]
            options.add_external_initializers(list(own), values)
            graph = checkpoint.read(f"{part}.onnx")
            self._sessions[part] = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])

    def __call__(self, part: str, batch: Arrays) -> Floats:
        return self._sessions[part].run(None, batch)[0]
