"""Writes cases.json: for each model, the tokens and the text with which transformers continues some prompts in f32.

Usage: python greedy_tokens.py MODEL... RESULTS
"""

import json
import sys
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

PROMPTS = ["The old lighthouse keeper opened the door and", "日本の首都は 🗼", "def median(values):\n"]
QUESTION = "What is the capital of France?"


def cases(folder: str) -> list[dict[str, Any]]:
    tokenizer = AutoTokenizer.from_pretrained(folder)
    model = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
    inputs = [({"prompt": prompt}, tokenizer(prompt, return_tensors="pt")) for prompt in PROMPTS]
    if tokenizer.chat_template:
        messages = [{"role": "user", "content": QUESTION}]
        rendered = tokenizer.apply_chat_template(messages, add_generation_prompt=True, return_tensors="pt")
        inputs.append(({"question": QUESTION}, rendered))
    results = []
    for case, prompt in inputs:
        ids = model.generate(**prompt, max_new_tokens=32, do_sample=False)[0, prompt["input_ids"].shape[1] :]
        results.append({**case, "ids": ids.tolist(), "text": tokenizer.decode(ids, skip_special_tokens=True)})
    return results


if __name__ == "__main__":
    Path(sys.argv[-1], "cases.json").write_text(json.dumps({folder: cases(folder) for folder in sys.argv[1:-1]}))
