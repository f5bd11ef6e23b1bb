"""A Python contestant's side of the exchange with the harness, which BenchmarkWorker.java describes."""

import gc
import os
import sys
import time
from collections.abc import Callable

WARMING_MILLISECONDS = 200


def mean_nanos(run: Callable[[], object], milliseconds: int) -> float:
    """Does what JMH's average-time mode does."""
    clock = time.perf_counter_ns
    calls, start = 0, clock()
    while (elapsed := clock() - start) < milliseconds * 1_000_000:
        run()
        calls += 1
    return elapsed / calls


def serve(start: Callable[[], str], answer: Callable[..., str]) -> None:
    """Prints the version that `start` returns, and then answers each request."""
    # Whatever a library prints must not be taken for an answer.
    answers = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    version = start()
    # A collection in the middle of a turn would be charged to the library.
    gc.disable()
    gc.freeze()
    print(version, file=answers)
    for line in sys.stdin:
        print(answer(*line.split()), file=answers)
