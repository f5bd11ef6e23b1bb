"""Trains the benchmark's forests on real flights, and scores rows with their own libraries or with lleaves.

forests.py train CACHE NAME ...             writes NAME.onnx and NAME.pickle, and forest-rows.npy with unseen flights
forests.py library|lleaves FOLDER CACHE     answers the harness, and leaves results in FOLDER
"""

import itertools
import os
import pickle
import sys
import warnings
from collections.abc import Callable
from importlib import metadata, util
from pathlib import Path
from typing import Any

import exchange
import flights
import lightgbm
import numpy
import onnx
import sklearn
import tabular_models
import xgboost
from sklearn.ensemble import RandomForestClassifier

SCORED_ROWS = 100_000
MOST_CALLS = 1000

# lleaves takes half a minute to compile this many.
MOST_COMPILED_LEAVES = 16_000

# Each model, and the number of rows that it learns from.
FORESTS: dict[str, tuple[Callable[[], Any], int]] = {
    "forest-xgboost-100": (xgboost.XGBClassifier, 100_000),
    "forest-lightgbm-500": (lambda: lightgbm.LGBMClassifier(n_estimators=500, verbose=-1), 100_000),
    "forest-xgboost-1000": (lambda: xgboost.XGBClassifier(n_estimators=1000, max_depth=8, learning_rate=0.05), 100_000),
    "forest-lightgbm-1000": (lambda: lightgbm.LGBMClassifier(n_estimators=1000, num_leaves=127, verbose=-1), 100_000),
    # An odd number of trees never ties. ONNX Runtime's label for a tie depends on its threads.
    "forest-random": (lambda: RandomForestClassifier(101, random_state=0), 20_000),
}

Predictor = Callable[[Any], Any]


def export(model: Any, columns: int) -> onnx.ModelProto:
    """Gives the probabilities as a matrix. ONNX Runtime is at its fastest without a map for each row."""
    convert = tabular_models.from_scikit if isinstance(model, RandomForestClassifier) else tabular_models.from_booster
    exported = convert(model, columns)
    graph = exported.graph
    forest = next(node for node in graph.node if node.op_type == "TreeEnsembleClassifier")
    if isinstance(model, RandomForestClassifier):
        # skl2onnx leaves out the side that each split sends a missing value to.
        sides = next(attribute for attribute in forest.attribute if attribute.name == "nodes_missing_value_tracks_true")
        sides.ints[:] = [side for tree in model.estimators_ for side in tree.tree_.missing_go_to_left.tolist()]
    forest.output[:] = ["label", "probabilities"]
    labels = onnx.helper.make_tensor_value_info("label", onnx.TensorProto.INT64, [None])
    scores = onnx.helper.make_tensor_value_info("probabilities", onnx.TensorProto.FLOAT, [None, 2])
    graph.CopyFrom(onnx.helper.make_graph([forest], graph.name, graph.input, [labels, scores]))
    return exported


def train(cache: Path, names: list[str]) -> None:
    table = flights.load()
    matrix, late = flights.matrix(table), flights.late(table)
    numpy.save(cache / "forest-rows.npy", matrix[-SCORED_ROWS:])
    for name in names:
        make, rows = FORESTS[name]
        model = make().fit(matrix[:rows], late[:rows])
        (cache / f"{name}.pickle").write_bytes(pickle.dumps(model))
        onnx.save(export(model, matrix.shape[1]), cache / f"{name}.onnx")


def own_predictor(model: Any, threads: int) -> Predictor:
    """Takes each library's most direct way to the probability of the second class."""
    if isinstance(model, xgboost.XGBModel):
        booster = model.get_booster()
        booster.set_param({"nthread": threads})
        return lambda rows: booster.inplace_predict(rows, validate_features=False)
    if isinstance(model, lightgbm.LGBMModel):
        return lambda rows: model.booster_.predict(rows, num_threads=threads)
    model.n_jobs = threads
    return lambda rows: model.predict_proba(rows)[:, 1]


def compiled_predictor(model: Any, threads: int, stem: Path) -> Predictor | None:
    """lleaves compiles slowly, so its machine code is kept."""
    if not isinstance(model, lightgbm.LGBMModel) or util.find_spec("lleaves") is None:
        return None
    if model.n_estimators * model.num_leaves > MOST_COMPILED_LEAVES:
        return None
    import lleaves

    model.booster_.save_model(stem.with_suffix(".txt"))
    compiled = lleaves.Model(str(stem.with_suffix(".txt")))
    compiled.compile(cache=str(stem.with_suffix(".o")))
    return lambda rows: compiled.predict(rows, n_jobs=threads)


class Worker:
    def __init__(self, compiled: bool, folder: Path, cache: Path) -> None:
        self.compiled = compiled
        self.folder = folder
        self.cache = cache
        self.run: Callable[[], object] = lambda: None

    def version(self) -> str:
        if self.compiled:
            return metadata.version("lleaves") if util.find_spec("lleaves") else "not installed"
        return ", ".join(f"{library.__name__} {library.__version__}" for library in (xgboost, lightgbm, sklearn))

    def answer(self, request: str, *arguments: str) -> str:
        if request == "prepare":
            return self.prepare(arguments[0])
        if request == "time":
            return str(exchange.mean_nanos(self.run, int(arguments[0])))
        if request == "warm":
            exchange.mean_nanos(self.run, exchange.WARMING_MILLISECONDS)
        return "ready"

    def prepare(self, row: str) -> str:
        name, _, size = row.rpartition("-")
        if name not in FORESTS:
            return "absent"
        count = int(size)
        threads = min(count, int(os.environ["OMP_NUM_THREADS"]))
        model = pickle.loads((self.cache / f"{name}.pickle").read_bytes())
        predict = (
            compiled_predictor(model, threads, self.cache / name) if self.compiled else own_predictor(model, threads)
        )
        if predict is None:
            return "absent"
        rows = numpy.load(self.cache / "forest-rows.npy").astype(numpy.float64 if self.compiled else numpy.float32)
        batches = numpy.split(rows, len(rows) // count)[:MOST_CALLS]
        second = predict(batches[0]).astype(numpy.float64)
        numpy.save(self.folder / "result.npy", numpy.column_stack([1 - second, second]).ravel())
        turns = itertools.cycle(batches)
        self.run = lambda: predict(next(turns))
        return "ready"


def main() -> None:
    warnings.simplefilter("ignore")
    if sys.argv[1] == "train":
        train(Path(sys.argv[2]), sys.argv[3:])
    else:
        worker = Worker(sys.argv[1] == "lleaves", Path(sys.argv[2]), Path(sys.argv[3]))
        exchange.serve(worker.version, worker.answer)


if __name__ == "__main__":
    main()
