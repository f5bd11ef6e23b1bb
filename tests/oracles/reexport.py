"""Exports ONNX models again through Weft, and holds each result to ONNX's checker and to its original.

    python tests/oracles/reexport.py [--seconds S] MODEL.onnx ...

It prints the largest relative difference, in norm, between the outputs that ONNX Runtime gives for the two files,
at two sets of dynamic sizes. With --seconds it also times them in turns. It needs onnx and onnxruntime.

ONNX Runtime rounds a model in f16 wherever it happens to have a 16-bit kernel, which depends on its optimisations.
Such a model is therefore held to its original with f32 between the nodes. Its difference from the unchanged file is
printed too.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime as ort

TOLERANCE = 1e-4
WEFT = Path(__file__).resolve().parents[2] / "weft"
# The length of the first axis, of an image's sides, and of any other dynamic axis.
SIZES = ((2, 256, 37), (1, 224, 128))
TYPES: dict[str, Any] = {
    "tensor(float)": np.float32,
    "tensor(float16)": np.float16,
    "tensor(double)": np.float64,
    "tensor(int64)": np.int64,
    "tensor(int32)": np.int32,
}

Feed = dict[str, np.ndarray]


def widened(path: Path) -> bytes | None:
    """Returns a model that has f16 between its nodes with f32 there instead. A Cast to f16 still rounds."""
    half, single = onnx.TensorProto.FLOAT16, onnx.TensorProto.FLOAT
    model = onnx.load(path)
    graph = model.graph
    attributes = [attribute.t for node in graph.node for attribute in node.attribute]
    narrow = [tensor for tensor in [*graph.initializer, *attributes] if tensor.data_type == half]
    if not narrow or any(port.type.tensor_type.elem_type == half for port in [*graph.input, *graph.output]):
        return None
    for tensor in narrow:
        tensor.CopyFrom(
            onnx.numpy_helper.from_array(onnx.numpy_helper.to_array(tensor).astype(np.float32), tensor.name)
        )
    nodes = []
    for node in graph.node:
        nodes.append(node)
        if node.op_type == "Cast" and onnx.helper.get_node_attr_value(node, "to") == half:
            result = node.output[0]
            node.output[0] = result + "#rounded"
            nodes.append(onnx.helper.make_node("Cast", node.output, [result], to=single))
    model.graph.CopyFrom(onnx.helper.make_graph(nodes, graph.name, graph.input, graph.output, graph.initializer))
    return bytes(model.SerializeToString())


def open_session(model: Path | bytes) -> ort.InferenceSession:
    options = ort.SessionOptions()
    options.log_severity_level = 3
    options.intra_op_num_threads = 1
    return ort.InferenceSession(model, options)


def draw_inputs(session: ort.InferenceSession, sizes: tuple[int, int, int]) -> Feed:
    random = np.random.default_rng(0)
    batch, side, length = sizes
    feed = {}
    for port in session.get_inputs():
        is_image = len(port.shape) == 4 and port.shape[1] == 3
        shape = [
            dim if isinstance(dim, int) else batch if axis == 0 else side if is_image else length
            for axis, dim in enumerate(port.shape)
        ]
        if "int" not in port.type:
            values = random.standard_normal(shape)
        elif "mask" in port.name:
            values = np.ones(shape)
        else:
            values = random.integers(0, 2 if "type" in port.name else 500, shape)
        feed[port.name] = values.astype(TYPES[port.type])
    return feed


def difference(original: ort.InferenceSession, exported: ort.InferenceSession, feed: Feed) -> float:
    names = [port.name for port in original.get_outputs() if port.type.startswith("tensor")]
    differences = []
    for expected, actual in zip(original.run(names, feed), exported.run(names, feed), strict=True):
        if (expected.shape, expected.dtype) != (actual.shape, actual.dtype):
            return float("inf")
        wide = expected.astype(np.float64)
        differences.append(np.linalg.norm(actual - wide) / max(float(np.linalg.norm(wide)), 1e-300))
    return float(np.max(differences))


def median_times(sessions: list[ort.InferenceSession], feed: Feed, seconds: float) -> list[float]:
    times: list[list[float]] = [[] for _ in sessions]
    end = time.perf_counter() + seconds
    while time.perf_counter() < end or len(times[0]) < 3:
        for session, taken in zip(sessions, times, strict=True):
            start = time.perf_counter()
            session.run(None, feed)
            taken.append(time.perf_counter() - start)
    return [statistics.median(taken) for taken in times]


def compare(model: Path, copy: Path, seconds: float) -> bool:
    onnx.checker.check_model(copy, full_check=True)
    original, exported = open_session(model), open_session(copy)
    feeds = [draw_inputs(original, sizes) for sizes in SIZES]
    worst = float(np.max([difference(original, exported, feed) for feed in feeds]))
    as_it_is = ""
    if wide := widened(model):
        as_it_is = f" ({worst:.1e} from the unchanged file)"
        reference = open_session(wide)
        worst = float(np.max([difference(reference, exported, feed) for feed in feeds]))
    line = f"{model.stem:24} difference {worst:8.1e}{as_it_is}   size {copy.stat().st_size / model.stat().st_size:5.2f}"
    if seconds:
        before, after = median_times([original, exported], feeds[-1], seconds)
        line += f"   time {after / before:5.2f} of {1000 * before:.1f} ms"
    print(line if worst <= TOLERANCE else line + "   FAILS", flush=True)
    return worst <= TOLERANCE


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", type=Path)
    parser.add_argument("--seconds", type=float, default=0)
    arguments = parser.parse_args()
    passed = []
    with tempfile.TemporaryDirectory() as folder:
        saved, copy = Path(folder, "model.weft"), Path(folder, "model.onnx")
        for model in arguments.models:
            for source, target in ((model, saved), (saved, copy)):
                subprocess.run([WEFT, "convert", source, target], check=True)
            passed.append(compare(model, copy, arguments.seconds))
    sys.exit(0 if all(passed) else 1)


if __name__ == "__main__":
    main()
