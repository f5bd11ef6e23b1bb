"""Has llama.cpp convert a model, quantise its layers to each block format, and score a text with each file.

Writes FORMAT.gguf, and scores.json with the text, its tokens and the perplexities.

Usage: python perplexities.py LLAMA_FOLDER MODEL RESULTS
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from pydoc_data.topics import topics

from transformers import AutoModelForCausalLM, AutoTokenizer

FORMATS = ["Q8_0", "Q4_0", "Q4_1", "Q5_0", "Q5_1", "Q4_K", "Q5_K", "Q6_K"]
TOKENS = 512


def main(llama: Path, model: str, results: Path) -> None:
    def peer(command: str, file: Path, *arguments: object) -> bytes:
        words = [llama / "llama-peer", command, file, os.cpu_count(), *arguments]
        return subprocess.check_output([str(word) for word in words])

    original = results / "F16.gguf"
    tokenizer = AutoTokenizer.from_pretrained(model)
    # The converter refuses the masks that GPT-2's published file holds beside its weights.
    with tempfile.TemporaryDirectory() as copy:
        AutoModelForCausalLM.from_pretrained(model).save_pretrained(copy)
        for name in ["config.json", "tokenizer.json", "vocab.json", "merges.txt"]:
            shutil.copy(Path(model, name), copy)
        converter = llama / "source/convert_hf_to_gguf.py"
        subprocess.run([sys.executable, converter, copy, "--outtype", "f16", "--outfile", original], check=True)
    # The chapter of Python's reference on objects, which is prose and comes with every Python.
    text = " ".join(topics["objects"].split())
    ids = tokenizer.encode(text)[:TOKENS]
    perplexities = {}
    for name in FORMATS:
        peer("quantise", original, results / f"{name}.gguf", name)
        perplexities[name] = float(peer("score", results / f"{name}.gguf", *ids))
    original.unlink()
    (results / "scores.json").write_text(json.dumps({"text": text, "ids": ids, "perplexities": perplexities}))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3]))
