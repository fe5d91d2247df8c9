"""The shared BiLSTM in int8 for onnxruntime, with scores that do not depend on the rest of the batch.

onnxruntime's int8 LSTM takes its scale from the extremes of the whole batch, both for its input and for its state.
So the extremes are pinned. The first layer's input is clipped to ±limit, and gains two columns that hold just that.
Each layer gains two units whose states are the largest and the smallest possible, and these pin the next one's input.
All of them have zero weights.
"""

from collections.abc import Sequence

import numpy as np

from causal_tagger.arrays import Arrays, Floats, quantise
from causal_tagger.checkpoint.weights import LARGEST_WEIGHT, SCALES, unpack
from causal_tagger.config import Architecture
from causal_tagger.model.features import column_tables

GRAPH = "tagger-int8.onnx"

# onnxruntime's tanh and sigmoid are approximations that overshoot 1 by a bit or two. They peak here.
_TANH_PEAK, _SIGMOID_PEAK = 8.495975, 17.695677
_SATURATED = 50.0
_OWN = "tagger.taggers.0."
_TORCH_TO_ONNX_GATES = [0, 3, 1, 2]  # input, forget, cell, output to input, output, forget, cell


def suits(config: Architecture) -> bool:
    return config.encoder is None and config.shared and bool(config.features)


def int8_weights(packed: Arrays, config: Architecture) -> Arrays:
    """The constants of the graph, from a checkpoint's weights."""
    tables = [name for name in (f"{_OWN}embedding.tuned", "tagger.fixed") if name in packed]
    own = unpack({k.removeprefix(_OWN): v for k, v in packed.items() if k.startswith(_OWN) and ".tuned" not in k})
    words = np.concatenate([packed[name] for name in tables]).view(np.uint8)
    words ^= 0x80  # unsigned, with a zero point of 128
    made: Arrays = {"words": words, "word_scales": np.concatenate([packed[name + SCALES] for name in tables])}

    mix, at = own["mix.1.weight"], 0
    columns = sorted(enumerate(column_tables(config.features)), key=lambda column: column[1] != "word")
    for column, name in columns:
        table = words if name == "word" else own[f"embedding.features.tables.{name}"]
        part, at = mix[:, at : at + table.shape[1]], at + table.shape[1]
        if name == "word":
            made[f"mix{column}"], made[f"mix_scales{column}"] = _transposed_int8(part)
        else:
            made[f"table{column}"] = table @ part.T
    made["mix_bias"] = own["mix.1.bias"]

    for layer in range(config.layers):
        directions = [
            _direction(own, f"bilstm.{way}.{layer}.", is_first=not layer) for way in ("forwards", "backwards")
        ]
        made |= {f"{key}{layer}": np.stack([each[key] for each in directions]) for key in directions[0]}
    made["heads"], made["heads_bias"] = _with_pins(own["heads.linear.weight"], 2).T, own["heads.linear.bias"]
    return {name: np.ascontiguousarray(values) for name, values in made.items()}


def _transposed_int8(weights: Floats) -> tuple[np.ndarray, Floats]:
    values, scales = quantise(weights, LARGEST_WEIGHT)
    return values.T, scales[:, 0]


def _with_pins(weights: Floats, parts: int) -> Floats:
    """Two zeros after each of the `parts` along the last axis."""
    split = weights.reshape(*weights.shape[:-1], parts, -1)
    return np.pad(split, [(0, 0)] * weights.ndim + [(0, 2)]).reshape(*weights.shape[:-1], -1)


def _direction(own: Arrays, prefix: str, *, is_first: bool) -> Arrays:
    def gates(values: Floats) -> Floats:
        ordered = values.reshape(4, len(values) // 4, -1)[_TORCH_TO_ONNX_GATES]
        return np.pad(ordered, ((0, 0), (0, 2), (0, 0))).reshape(-1, ordered.shape[-1])

    made: Arrays = {}
    made["W"], made["W_scales"] = _transposed_int8(
        gates(_with_pins(own[f"{prefix}weight_ih_l0"], 1 if is_first else 2))
    )
    made["R"], made["R_scales"] = _transposed_int8(gates(_with_pins(own[f"{prefix}weight_hh_l0"], 1)))
    bias = gates(own[f"{prefix}bias_ih_l0"] + own[f"{prefix}bias_hh_l0"]).reshape(4, -1)
    bias[:, -2:] = [[-_SATURATED], [_SIGMOID_PEAK], [_SATURATED], [0.0]]  # a pin keeps its cell, and shows all of it
    made["B"], made["zeros"] = np.append(bias, np.zeros_like(bias)), np.zeros(bias.size, np.int8)
    return made


def int8_graph(config: Architecture, labels: int, limit: float) -> str:
    """In ONNX's text form. `limit` is about the largest value that the first layer is fed."""
    units = config.hidden_size + 2
    cells = [0.0] * config.hidden_size + [_TANH_PEAK, -_TANH_PEAK]
    lines = [
        "steps = Transpose<perm=[1,0,2]>(features)",
        "first_step = Gather(steps, first)",
        *_embedding(column_tables(config.features)),
        "clipped = Clip(mixed, least, most)",
        "padded = Pad(clipped, one_more, most)",
        "input0 = Pad(padded, one_more, least)",
        "rows = Shape(lengths)",
        "state_shape = Concat<axis=0>(two, rows, one)",
        "cells = Expand(pins, state_shape)",
        "states = Sign(cells)",
        "lengths32 = Cast<to=6>(lengths)",
    ]
    for n in range(config.layers):
        lines += [
            f'both{n} = com.microsoft.DynamicQuantizeLSTM<direction="bidirectional", hidden_size={units}>(input{n}, '
            f"W{n}, R{n}, B{n}, lengths32, states, cells, , W_scales{n}, zeros{n}, R_scales{n}, zeros{n})",
            f"beside{n} = Transpose<perm=[0,2,1,3]>(both{n})",
            f"output{n} = Reshape(beside{n}, joined)",
            f"input{n + 1} = " + (f"Add(input{n}, output{n})" if n else "Identity(output0)"),
        ]
    lines += [
        f"product = MatMul(input{config.layers}, heads)",
        "flat = Add(product, heads_bias)",
        "by_label = Reshape(flat, label_shape)",
        "logits = Transpose<perm=[1,0,2,3]>(by_label)",
        "outside = Gather<axis=3>(logits, two)",
        "scores = " + ("Identity(logits)" if config.head == "crf" else "Sub(logits, outside)"),
    ]
    return f"""<ir_version: 9, opset_import: ["": 18, "com.microsoft": 1]>
    tagger (int32[R, S, C] features, int64[R] lengths) => (float[R, S, {labels}, 3] scores)
    <int64[1] first = {{0}}, int64[1] one = {{1}}, int64[1] two = {{2}}, int64[3] joined = {{0, 0, -1}},
     int64[4] label_shape = {{0, 0, {labels}, 3}}, int64[6] one_more = {{0, 0, 0, 0, 0, 1}}, uint8 middle = {{128}},
     float most = {{{limit:f}}}, float least = {{{-limit:f}}}, float[{units}] pins = {{{", ".join(map(str, cells))}}}>
    {{ {chr(10).join(lines)} }}"""


def _embedding(tables: Sequence[str]) -> list[str]:
    """The sum of each column's share of the mixing layer. Only the first word column varies along a passage."""
    lines, total = [], "mix_bias"
    for n in sorted(range(len(tables)), key=lambda n: not (n and tables[n] == "word")):
        lines += [
            f"column{n} = Constant<value_int={n}>()",
            f"ids{n} = Gather<axis=2>({'first_step' if n and tables[n] == 'word' else 'steps'}, column{n})",
        ]
        if tables[n] == "word":
            lines += [
                f"vectors{n} = Gather(words, ids{n})",
                f"scales{n} = Gather(word_scales, ids{n})",
                f"sums{n} = MatMulInteger(vectors{n}, mix{n}, middle)",
                f"floats{n} = Cast<to=1>(sums{n})",
                f"unscaled{n} = Mul(floats{n}, mix_scales{n})",
                f"share{n} = Mul(unscaled{n}, scales{n})",
            ]
        else:
            lines.append(f"share{n} = Gather(table{n}, ids{n})")
        lines.append(f"total{n} = Add({total}, share{n})")
        total = f"total{n}"
    return [*lines, f"mixed = Identity({total})"]
