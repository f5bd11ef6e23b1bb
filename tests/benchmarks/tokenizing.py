"""Times Weft's tokenizer beside Hugging Face's on one thread, and prints the rows of the table in docs/tokenizers.md.

PYTHONPATH=tests/oracles python tests/benchmarks/tokenizing.py CLASS_PATH MODEL...
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from pydoc_data.topics import topics

from huggingface_hub import hf_hub_download
from tokenizer_cases import texts
from tokenizers import Tokenizer

ROUNDS = 2


def time_peer(file: str, corpus: list[str]) -> tuple[float, int]:
    """Takes its quickest call, which makes no offsets. Weft makes them all the same."""
    best = float("inf")
    for _ in range(ROUNDS):
        tokenizer = Tokenizer.from_file(file)
        tokenizer.no_padding()
        tokenizer.no_truncation()
        start = time.perf_counter()
        encodings = tokenizer.encode_batch_fast(corpus)
        best = min(best, time.perf_counter() - start)
    return best, sum(map(len, encodings))


def race(class_path: str, model: str, corpora: dict[Path, list[str]]) -> None:
    file = hf_hub_download(model, "tokenizer.json")
    start = time.perf_counter()
    Tokenizer.from_file(file).encode("A cat sleeps.")
    peer_load = time.perf_counter() - start
    command = ["java", "-cp", class_path, "dev.weft.benchmarks.TokenizerTiming", file, *map(str, corpora)]
    load, *lines = subprocess.check_output(command, text=True).splitlines()
    cells = [model]
    for line, corpus in zip(lines, corpora.values(), strict=True):
        seconds, tokens = map(float, line.split())
        peer_seconds, peer_tokens = time_peer(file, corpus)
        if tokens != peer_tokens:
            sys.exit(f"{model}: Weft gives {tokens} tokens, and tokenizers {peer_tokens}")
        megabytes = sum(len(text.encode()) for text in corpus) / 1e6
        cells.append(f"{megabytes / seconds:.1f} MB/s, {peer_seconds / seconds:.1f}x")
    print("|", " | ".join([*cells, f"{float(load):.2f} s", f"{peer_load:.2f} s"]), "|", flush=True)


def main() -> None:
    os.environ["TOKENIZERS_PARALLELISM"] = "false"
    class_path, *models = sys.argv[1:]
    prose = sorted({block for topic in topics.values() for block in topic.split("\n\n")})
    with tempfile.TemporaryDirectory() as folder:
        corpora = {Path(folder, "prose.json"): prose, Path(folder, "mixed.json"): texts(5000)}
        for path, corpus in corpora.items():
            path.write_text(json.dumps(corpus), encoding="ascii")
        for model in models:
            race(class_path, model, corpora)


if __name__ == "__main__":
    main()
