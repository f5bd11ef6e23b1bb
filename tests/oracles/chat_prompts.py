"""What transformers renders from published chat templates.

chat_prompts.py [FOLDER...] RESULTS writes prompts.json. It renders each *.jinja of the folders or, with none, those
that Hugging Face's package `trl` carries. A prompt is null where the template fails.
"""

import json
import sys
from datetime import datetime
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from transformers.utils.chat_template_utils import _compile_jinja_template

NOW = datetime.fromisoformat("2024-03-05T14:07:09")
PLACE = {"type": "string", "description": 'A town\'s name, <b>not</b> "its" code', "enum": ["Köln", "東京"]}
DAYS = {"type": "array", "description": "Days ahead", "items": {"type": "integer", "description": "A day"}}
PARAMETERS = {"type": "object", "properties": {"place": PLACE, "days": DAYS}, "required": ["place"]}
TOOL = {"type": "function", "function": {"name": "weather", "description": "Forecasts", "parameters": PARAMETERS}}
ARGUMENTS = {"place": "Köln", "days": [1, 2.5, None], "options": {"metric": True}}
CALL = {"id": "a1b2c3d4e", "type": "function", "function": {"name": "weather", "arguments": ARGUMENTS}}


def turn(role: str, content: Any, **more: Any) -> dict[str, Any]:
    return {"role": role, "content": content, **more}


def conversations() -> list[dict[str, Any]]:
    question = turn("user", "\u00a0 Why is the sky 'blue'? 😀\r\n{{ 1 }} <s>\n")
    system = turn("system", " Be brief.\n")
    chat = [question, turn("assistant", "<think>\nHm.\n</think>\n\nScattering. "), turn("user", "")]
    calls = [question, turn("assistant", "", tool_calls=[CALL]), turn("tool", "21 °C", tool_call_id=CALL["id"])]
    cases: list[dict[str, Any]] = [
        {"messages": [question]},
        {"messages": [system, question], "enable_thinking": False},
        {"messages": chat, "enable_thinking": True},
        {"messages": [system, *chat[:2]], "add_generation_prompt": False},
        {"messages": [question, question, system]},
        {"messages": [question, turn("assistant", "Air.", reasoning_content="Hm."), question]},
        {"messages": [turn("user", [{"type": "text", "text": " Look: "}, {"type": "image"}])]},
        {"messages": [system, question], "tools": [TOOL, TOOL]},
        {"messages": calls, "tools": [TOOL]},
        {"messages": [question], "documents": [{"title": "Sky", "text": "It is blue.", "doc_id": 1}]},
    ]
    usual = {"bos_token": "<s>", "eos_token": "</s>", "add_generation_prompt": True, "tools": None, "documents": None}
    return [usual | case for case in cases]


def render(source: str, variables: dict[str, Any]) -> str | None:
    try:
        return str(_compile_jinja_template(source).render(strftime_now=NOW.strftime, **variables))
    except Exception:
        return None


def main() -> None:
    *folders, results = sys.argv[1:]
    folders = folders or [str(distribution("trl").locate_file("trl/chat_templates"))]
    cases = conversations()
    prompts = {
        str(file): [render(file.read_text(encoding="utf-8"), case) for case in cases]
        for folder in folders
        for file in sorted(Path(folder).glob("*.jinja"))
    }
    Path(results, "prompts.json").write_text(json.dumps({"variables": cases, "prompts": prompts}), encoding="ascii")


if __name__ == "__main__":
    main()
