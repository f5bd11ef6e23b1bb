"""Provides what the rows that embed texts need: the texts, the published model, and ONNX Runtime's best form of it.

texts.py MODEL.onnx FOLDER
"""

import random
import re
import sys
from pathlib import Path
from pydoc_data.topics import topics

from huggingface_hub import snapshot_download
from onnxruntime.transformers.optimizer import optimize_model

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
SENTENCES, PARAGRAPHS = 1500, 500


def corpus() -> list[str]:
    """Draws from the prose of Python's language reference, which comes with Python. No text is there twice."""
    blocks = (" ".join(block.split()) for topic in topics.values() for block in topic.split("\n\n"))
    prose = sorted({block for block in blocks if re.fullmatch(r"[A-Z][^|]* [^|]*[.:]", block)})
    divided = {paragraph: re.split(r"(?<=\.) (?=[A-Z])", paragraph) for paragraph in prose}
    chance = random.Random(0)
    texts = chance.sample([paragraph for paragraph in prose if len(divided[paragraph]) > 1], PARAGRAPHS)
    texts += chance.sample(sorted({sentence for parts in divided.values() for sentence in parts}), SENTENCES)
    chance.shuffle(texts)
    return texts


def main() -> None:
    export, folder = sys.argv[1], Path(sys.argv[2])
    snapshot_download(MODEL, local_dir=folder / "model", allow_patterns=["*.json", "model.safetensors"])
    # This fuses attention and the embeddings, which a session's own optimisations leave apart.
    optimize_model(export, "bert", opt_level=0).save_model_to_file(str(folder / "fused.onnx"))
    (folder / "texts.txt").write_text("\n".join(corpus()) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
