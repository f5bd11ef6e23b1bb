"""Trains a vocabulary with SentencePiece, set up as Llama 2's is.

sentencepiece_ids.py RESULTS writes results.json: its metadata as GGUF holds it, and the ids of seeded strings.
"""

import io
import json
import sys
from pathlib import Path

from sentencepiece import SentencePieceProcessor, SentencePieceTrainer
from tokenizer_cases import texts


def main() -> None:
    trained = io.BytesIO()
    SentencePieceTrainer.train(
        sentence_iterator=iter(texts(1000, seed=3)),
        model_writer=trained,
        model_type="bpe",
        vocab_size=3000,
        character_coverage=0.98,
        byte_fallback=True,
        split_digits=True,
        allow_whitespace_only_pieces=True,
        normalization_rule_name="identity",
        remove_extra_whitespaces=False,
        minloglevel=2,
    )
    model = SentencePieceProcessor(model_proto=trained.getvalue())
    ids = range(model.vocab_size())
    types = [2 if model.is_unknown(i) else 3 if model.is_control(i) else 6 if model.is_byte(i) else 1 for i in ids]
    strings = texts(3000)
    results = {
        "metadata": {
            "model": "llama",
            "tokens": [model.id_to_piece(i) for i in ids],
            "scores": [model.get_score(i) for i in ids],
            "token_type": types,
            "bos_token_id": model.bos_id(),
        },
        "ids": dict(zip(strings, model.encode(strings, add_bos=True), strict=True)),
    }
    Path(sys.argv[1], "results.json").write_text(json.dumps(results), encoding="ascii")


if __name__ == "__main__":
    main()
