"""Runs the workloads of Benchmark.java in PyTorch, checks Weft's results against them, and prints the table."""

import argparse
import math
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
SAMPLES = 64
ROUNDS = 5
REPEATS = 10
Function = Callable[..., Tensor]


class Values:
    """Makes the same tensors, in the same order, as GpuWorkload.java."""

    def __init__(self) -> None:
        self.made = 0

    def next(self, *shape: int, scale: float = 1) -> Tensor:
        self.made += 1
        hashed = (torch.arange(math.prod(shape), device=DEVICE) + 0x9E3779B9 * self.made) & 0xFFFFFFFF
        for _ in range(2):
            hashed = ((hashed ^ (hashed >> 16)) * 0x45D9F3B) & 0xFFFFFFFF
        return (((hashed >> 8).double() / (1 << 23) - 1) * scale).float().reshape(shape)


def normalize(x: Tensor) -> Tensor:
    return functional.layer_norm(x, x.shape[-1:])


def attend(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    return functional.scaled_dot_product_attention(queries, keys, values, is_causal=True)


def encoder(layers: int, width: int, heads: int, length: int) -> tuple[Function, list[Tensor]]:
    values = Values()
    start = values.next(1, length, width).cpu()

    def linear(inputs: int, outputs: int) -> tuple[Tensor, Tensor]:
        weights = values.next(inputs, outputs, scale=math.sqrt(3 / inputs))
        return weights.T.contiguous(), values.next(outputs, scale=0.1)

    sizes = [(width, width)] * 4 + [(width, 4 * width), (4 * width, width)]
    parameters = [[linear(*size) for size in sizes] for _ in range(layers)]

    def run(x: Tensor) -> Tensor:
        x = x.to(DEVICE)
        for *projections, merge, widen, narrow in parameters:
            q, k, v = (functional.linear(x, *p).view(1, length, heads, -1).transpose(1, 2) for p in projections)
            attended = functional.scaled_dot_product_attention(q, k, v).transpose(1, 2).reshape(1, length, width)
            x = normalize(x + functional.linear(attended, *merge))
            x = normalize(x + functional.linear(functional.gelu(functional.linear(x, *widen)), *narrow))
        return x.cpu()

    return run, [start]


def decoding_step(layers: int, width: int, heads: int, cached: int) -> tuple[Function, list[Tensor]]:
    """PyTorch has the weights dequantised, in f32."""
    values = Values()
    text = values.next(cached + 1, width)

    def quantised(rows: int, depth: int) -> Tensor:
        steps = values.next(rows, depth, scale=7).round()
        steps[:, ::32] = -8
        return steps / 256

    narrow, wide = (width // 4, width), (4 * width, width)
    sizes = [(width, width), narrow, narrow, (width, width), wide, wide, wide[::-1]]
    parameters = [[quantised(*size) for size in sizes] for _ in range(layers)]
    caches = torch.zeros(layers, 2, heads // 4, cached + 1, width // heads, device=DEVICE)

    def run(positions: Tensor) -> Tensor:
        positions = positions.to(DEVICE)
        x = text[positions]
        seen = torch.arange(cached + 1, device=DEVICE) <= positions[:, None]
        for cache, (*projections, merge, gate, widen, shrink) in zip(caches, parameters, strict=True):
            normal = normalize(x)
            q, k, v = ((normal @ p.T).view(len(x), -1, width // heads).transpose(0, 1) for p in projections)
            cache[:, :, positions] = torch.stack((k, v)).half().float()
            attended = functional.scaled_dot_product_attention(q[None], cache[:1], cache[1:], seen, enable_gqa=True)
            x = x + attended[0].transpose(0, 1).flatten(1) @ merge.T
            normal = normalize(x)
            x = x + (functional.silu(normal @ gate.T) * (normal @ widen.T)) @ shrink.T
        return x.cpu()

    run(torch.arange(cached))
    return run, [torch.tensor([cached])]


def workload(name: str, quick: bool) -> tuple[Function, list[Tensor]]:
    if name == "encoder":
        return encoder(1, 32, 4, 8) if quick else encoder(6, 384, 12, 128)
    if name == "decoding step":
        return decoding_step(1, 64, 4, 8) if quick else decoding_step(4, 2048, 32, 2000)
    rows, columns, side = (48, 64, 64) if quick else (32768, 1024, 4096)
    matrix, square = (rows, columns), (side, side)
    heads = (1, 2, 40, 16) if quick else (4, 16, 2048, 64)
    kernels: dict[str, tuple[Function, list[tuple[int, ...]]]] = {
        "chain": (lambda x: (x * 2 + 1).tanh().square(), [matrix]),
        "bias + GELU": (lambda x, bias: functional.gelu(x + bias), [matrix, (columns,)]),
        "softmax": (lambda x: x.softmax(1), [matrix]),
        "add + layer norm": (lambda x, y: normalize(x + y), [matrix, matrix]),
        "sum of columns": (lambda x: x.sum(0), [matrix]),
        "cumsum": (lambda x: x.cumsum(1), [matrix]),
        "transpose + add": (lambda x, y: y + x.T, [(columns, rows), matrix]),
        "GEMM f32": (lambda a, b: a @ b, [square, square]),
        "GEMM bf16": (lambda a, b: a @ b, [square, square]),
        "causal attention f32": (attend, [heads] * 3),
        "causal attention bf16": (attend, [heads] * 3),
    }
    function, shapes = kernels[name]
    values = Values()
    dtype = torch.bfloat16 if name.endswith("bf16") else torch.float32
    return function, [values.next(*shape).to(dtype) for shape in shapes]


def round_ms(function: Function, inputs: list[Tensor]) -> float:
    """Times launches by the GPU's clock. Work that starts and ends on the host is timed by the host's."""

    def repeat() -> None:
        for _ in range(REPEATS):
            function(*inputs)

    if not inputs[0].is_cuda:
        before = time.perf_counter()
        repeat()
        return 1e3 * (time.perf_counter() - before) / REPEATS
    start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
    # The GPU is kept busy, so that it does not wait for the first timed launch.
    function(*inputs)
    start.record()
    repeat()
    end.record()
    end.synchronize()
    return start.elapsed_time(end) / REPEATS


def median_ms(function: Function, inputs: list[Tensor]) -> float:
    times = [round_ms(function, inputs) for _ in range(2 * ROUNDS)]
    # The first half warms up.
    return statistics.median(times[ROUNDS:])


def compiled_ms(function: Function, inputs: list[Tensor]) -> str:
    try:
        return f"{median_ms(torch.compile(function), inputs):.3f}"
    except RuntimeError as error:
        print(f"torch.compile failed: {str(error).splitlines()[0]}", file=sys.stderr)
        return "failed"


def agrees(expected: Tensor, samples: list[float]) -> bool:
    flat = expected.flatten()
    wanted = flat[[i * (len(flat) - 1) // (SAMPLES - 1) for i in range(SAMPLES)]].double().cpu()
    tolerance = 1e-2 if expected.dtype == torch.bfloat16 else 1e-4
    return bool((wanted - torch.tensor(samples, dtype=torch.float64)).abs().max() <= tolerance * wanted.abs().max())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="what Benchmark.java printed")
    parser.add_argument("--quick", action="store_true", help="tiny sizes, and no torch.compile")
    options = parser.parse_args()
    torch.set_grad_enabled(False)
    torch.set_float32_matmul_precision("highest")

    source = workload("chain", options.quick)[1][0]
    copy_rate = 2 * source.nbytes / median_ms(torch.empty_like(source).copy_, [source])
    hardware = torch.cuda.get_device_name() if DEVICE == "cuda" else "the CPU, since it sees no GPU"
    print(f"PyTorch {torch.__version__} on {hardware}; a copy moves {copy_rate / 1e6:.0f} GB/s. Times are in ms.\n")
    print("| work | Weft | eager | torch.compile | Weft's share of copy bandwidth | results |\n" + "|---" * 6 + "|")
    all_agree = True
    for line in options.results.read_text().splitlines():
        name, weft_ms, *samples = line.split("\t")
        function, inputs = workload(name, options.quick)
        expected = function(*inputs)
        same = agrees(expected, [float(sample) for sample in samples])
        all_agree &= same
        moved = expected.nbytes + sum(tensor.nbytes for tensor in inputs)
        cells = [
            name,
            f"{float(weft_ms):.3f}",
            f"{median_ms(function, inputs):.3f}",
            "-" if options.quick else compiled_ms(function, inputs),
            "-"
            if name.startswith(("GEMM", "causal", "encoder", "decoding"))
            else f"{moved / float(weft_ms) / copy_rate:.0%}",
            "agree" if same else "DIFFER",
        ]
        print("| " + " | ".join(cells) + " |", flush=True)
    return 0 if all_agree else 1


if __name__ == "__main__":
    sys.exit(main())
