"""What Hugging Face's libraries make of seeded strings.

tokenizer_cases.py COUNT TOKENIZER... RESULTS writes texts.json, and N.json for the N-th tokenizer. A file is read by
`tokenizers`, and a folder by `transformers`.
"""

import json
import random
import sys
from pathlib import Path

from tokenizers import Encoding, Tokenizer

SAMPLE = """
The quick brown fox doesn't jump; it's they're WE'VE I'M she'll he'd do not n't 'ſ unbelievable tokenization
Hello WORLD iPhone McDonald's e.g. U.S.A. naïve café Ångström Straße İstanbul ǅemal ΟΔΥΣΣΕΥΣ
λόγος Привет ёжик Việt tiếng 你好 世界 漢字 𠀋 カタカナ ｶﾞｷﾞ ひらがな
한국어 안녕 مرحبا ﷺ שָׁלוֹם नमस्ते क्षत्रिय தமிழ்
สวัสดี น้ำ ﬁne Ｆｕｌｌ ① ㈱ ㎏ ™ ½ x² Ⅷ … — “quoted” ``tex'' 0 42
2024 3.14159 1,000,000 0000000 ٣٤٥ $9.99 50% a@b.org http://x.org/a?b=c&d #tag snake_case camelCase i++
f(x)->y {"k":[1,null]} </div> /*c*/ != === ....... !!! ------ \\n C:\\dir 😀 👍🏽 👨‍👩‍👧
🇩🇪🇫🇷 ❤️ 1️⃣ ©️ 🫠 🪿 ▁ ▁x Ġ ##ing <0x41> </w> ＜/s＞ aaaaaaaaaaa
"""
CONTROLS = """
[CLS] [SEP] [MASK] [UNK] [unused3] <s> </s> <unk> <mask> <pad> <|endoftext|> <|im_start|> <|en|> <|0.02|>
<extra_id_1> <extra_id_10> |||EMAIL_ADDRESS||| <start_of_turn> <think> Fox
"""
WORDS = SAMPLE.split()
SPECIAL = CONTROLS.split()
SPACES = [" "] * 30 + [""] * 8 + ["  ", "    ", " " * 30, "\t", "\n", "\n\n", "\r\n", " \n ", "\n\t\t"]
ODD = "\0\1\b\v\f\r\x1c\x1f\x7f\x85\xa0\xad\u034f\u061c\u0600\u1680\u180e\u2003\u2009\u200b\u200c\u200d\u200e\u2028"
ODD += "\u202f\u2060\u3000\ufe0f\ufeff\ufffd\ue000\U000e0001\U0010ffff\u0301\u0308\u0323\u0327\u0345\u3099"
BLOCKS = [(0x20, 0x7F), (0xA0, 0x600), (0x300, 0x370), (0x600, 0x1100), (0x1100, 0x1200), (0x1200, 0x3400)]
BLOCKS += [(0x4E00, 0xD800), (0xF900, 0x10000), (0x10000, 0x1F000), (0x1F000, 0x1FC00), (0x20000, 0x34000)]

# Every so many texts, one is also encoded with the next as a pair, and cut to so many tokens.
PAIR_STEP = 5
PAIR_LENGTH = 25


def fragment(rng: random.Random) -> str:
    kind = rng.random()
    if kind < 0.68:
        return rng.choice(WORDS)
    if kind < 0.74:
        return rng.choice(SPECIAL)
    if kind < 0.84:
        return rng.choice(["", "e", "ª", "Ａ"]) + "".join(rng.choices(ODD, k=rng.randint(1, 3)))
    if kind < 0.995:
        block = rng.choice(BLOCKS)
        return "".join(chr(rng.randrange(*block)) for _ in range(rng.randint(1, 5)))
    return rng.choice(WORDS) * 25


def texts(count: int, seed: int = 1) -> list[str]:
    rng = random.Random(seed)
    return [
        rng.choice(["", "", "", " ", "\n"])
        + "".join(fragment(rng) + rng.choice(SPACES) for _ in range(rng.randrange(12)))
        for _ in range(count)
    ]


def describe(tokenizer: Tokenizer, encoding: Encoding) -> str:
    """Gives each token as id:type:start:end:word, and then the decoded text without and with special tokens."""
    fields = zip(encoding.ids, encoding.type_ids, encoding.offsets, encoding.word_ids, strict=True)
    tokens = " ".join(f"{i}:{kind}:{a}:{b}:{-1 if word is None else word}" for i, kind, (a, b), word in fields)
    decoded = [tokenizer.decode(encoding.ids, skip) if encoding.ids else "" for skip in (True, False)]
    return "|".join([tokens, *decoded])


def cases(tokenizer: Tokenizer, strings: list[str]) -> list[str]:
    tokenizer.no_padding()
    tokenizer.no_truncation()
    singles = [describe(tokenizer, tokenizer.encode(text)) for text in strings]
    tokenizer.enable_truncation(PAIR_LENGTH)
    firsts = range(0, len(strings) - 1, PAIR_STEP)
    return singles + [describe(tokenizer, tokenizer.encode(strings[i], strings[i + 1])) for i in firsts]


def load(path: str) -> Tokenizer:
    if Path(path).is_file():
        return Tokenizer.from_file(path)
    from transformers import AutoTokenizer

    return AutoTokenizer.from_pretrained(path).backend_tokenizer


def main() -> None:
    count, *paths, results = sys.argv[1:]
    strings = texts(int(count))
    Path(results, "texts.json").write_text(json.dumps(strings), encoding="ascii")
    for number, path in enumerate(paths):
        Path(results, f"{number}.json").write_text(json.dumps(cases(load(path), strings)), encoding="ascii")


if __name__ == "__main__":
    main()
