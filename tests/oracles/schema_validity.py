"""What the package jsonschema finds wrong with JSON texts.

schema_validity.py SAMPLES RESULTS reads a list of objects with a schema and its texts, and writes errors.json.
"""

import json
import sys
from pathlib import Path
from typing import Any

from jsonschema import Draft202012Validator


def errors(schema: Any, text: str) -> list[str]:
    validator = Draft202012Validator(schema, format_checker=Draft202012Validator.FORMAT_CHECKER)
    try:
        return [f"{text}: {error.message}" for error in validator.iter_errors(json.loads(text))]
    except json.JSONDecodeError as error:
        return [f"{text}: {error}"]


def main() -> None:
    samples, results = sys.argv[1:]
    cases = json.loads(Path(samples).read_text(encoding="utf-8"))
    found = [error for case in cases for text in case["texts"] for error in errors(case["schema"], text)]
    Path(results, "errors.json").write_text(json.dumps(found), encoding="ascii")


if __name__ == "__main__":
    main()
