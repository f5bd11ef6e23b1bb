"""PyTorch's side of the benchmarks. The harness starts it, and BenchmarkWorker.java describes their exchange.

peers.py eager|compile FOLDER CACHE     answers requests; FOLDER holds the arrays, CACHE the models
"""

import ctypes
import gc
import sys
import warnings
from pathlib import Path

import numpy
import problems
import torch
from exchange import WARMING_MILLISECONDS, mean_nanos, serve
from problems import Call

COMPARED_ELEMENTS = 1 << 22


class Worker:
    def __init__(self, compiled: bool, folder: Path, cache: Path) -> None:
        self.compiled = compiled
        self.folder = folder
        self.cache = cache
        self.call: Call | None = None

    def answer(self, request: str, *arguments: str) -> str:
        if request == "prepare":
            return self.prepare(arguments[0])
        if request == "peak":
            return self.peak(arguments[0], int(arguments[1]))
        if request == "release":
            self.release()
            return "ready"
        assert self.call is not None
        if request == "time":
            return str(mean_nanos(self.call.run, int(arguments[0])))
        practise = self.call.practice or self.call.run
        practise()
        mean_nanos(practise, WARMING_MILLISECONDS)
        return "ready"

    def prepare(self, row: str) -> str:
        try:
            self.call = problems.create(row, problems.Setting(self.load_arrays, self.compiled, self.cache))
            if self.call is None:
                return "absent"
            result = self.call.check().detach().flatten()
        except RuntimeError as error:
            return repr(error)
        stride = ((len(result) - 1) // COMPARED_ELEMENTS + 1) | 1
        numpy.save(self.folder / "result.npy", result[::stride].double().numpy())
        return "ready"

    def peak(self, row: str, calls: int) -> str:
        gc.enable()
        call = problems.create(row, problems.Setting(self.load_arrays, self.compiled, self.cache))
        assert call is not None
        for _ in range(calls):
            call.run()
        return str(1024 * int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]))

    def load_arrays(self) -> dict[str, torch.Tensor]:
        """Copies each array into memory that PyTorch has allocated and aligned."""
        files = sorted(self.folder.glob("array.*.npy"))
        return {file.stem.removeprefix("array."): torch.tensor(numpy.load(file, mmap_mode="r")) for file in files}

    def release(self) -> None:
        self.call = None
        if self.compiled:
            torch.compiler.reset()
        gc.collect()


def require_vectorised_compilation() -> None:
    """conda-forge keeps SLEEF in a library that Inductor does not link, whereupon it silently emits scalar code."""
    from torch._inductor import config, cpu_vec_isa

    for library in Path(sys.prefix, "lib").glob("libsleef.so"):
        ctypes.CDLL(str(library), ctypes.RTLD_GLOBAL)
        config.cpp.vec_isa_ok = True
    if not cpu_vec_isa.pick_vec_isa():
        sys.exit("torch.compile cannot build vector code here, so its times would mislead. Use --peers ort,eager.")


def main() -> None:
    mode, path, cache = sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3])
    warnings.simplefilter("ignore")

    def start() -> str:
        if mode == "compile":
            require_vectorised_compilation()
        return str(torch.__version__)

    serve(start, Worker(mode == "compile", path, cache).answer)


if __name__ == "__main__":
    main()
