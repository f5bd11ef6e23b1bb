"""Runs published encoders in sentence-transformers and transformers, for PublishedEncodersTest.

Usage: encoders.py CASES.json RESULTS_FOLDER
"""

import json
import sys
from pathlib import Path
from typing import Any

import torch
import transformers
from sentence_transformers import SentenceTransformer


def embeddings(folder: str, texts: list[str], _query: str) -> Any:
    return (
        SentenceTransformer(folder, device="cpu", model_kwargs={"dtype": torch.float32})
        .encode(texts, batch_size=1)
        .tolist()
    )


def logits(kind: Any, folder: str, inputs: list[tuple[str, ...]]) -> list[torch.Tensor]:
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    model = kind.from_pretrained(folder, dtype=torch.float32).eval()
    batches = [tokenizer(*([text] for text in texts), truncation=True, return_tensors="pt") for texts in inputs]
    return [model(**batch).logits[0] for batch in batches]


def pair_logits(folder: str, texts: list[str], query: str) -> Any:
    pairs: list[tuple[str, ...]] = [(query, text) for text in texts]
    return [row.tolist() for row in logits(transformers.AutoModelForSequenceClassification, folder, pairs)]


def text_logits(folder: str, texts: list[str], _query: str) -> Any:
    rows = logits(transformers.AutoModelForSequenceClassification, folder, [(text,) for text in texts])
    return [row.tolist() for row in rows]


def token_logits(folder: str, texts: list[str], _query: str) -> Any:
    rows = logits(transformers.AutoModelForTokenClassification, folder, [(text,) for text in texts])
    return [row[1:-1].flatten().tolist() for row in rows]


TASKS = {"embeddings": embeddings, "pairs": pair_logits, "texts": text_logits, "tokens": token_logits}


def main() -> None:
    torch.set_grad_enabled(False)
    cases = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
    results = {
        model["name"]: TASKS[model["task"]](model["folder"], cases["texts"], cases["query"])
        for model in cases["models"]
    }
    Path(sys.argv[2], "expected.json").write_text(json.dumps(results), encoding="utf-8")


if __name__ == "__main__":
    main()
