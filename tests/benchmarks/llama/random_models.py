"""Writes GGUF files with the shapes of real models and random weights, directly as blocks.

Usage: python random_models.py 1B|7B Q8_0|Q4_0|Q4_K_M FILE
"""

import sys
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from string import ascii_lowercase

import gguf
import numpy as np
from gguf import GGMLQuantizationType as Type
from gguf.vocab import bytes_to_unicode


@dataclass(frozen=True)
class Sizes:
    layers: int
    width: int
    hidden: int
    heads: int
    key_heads: int
    vocabulary: int
    tied: bool


# Llama 3.2 1B and Mistral 7B.
SIZES = {"1B": Sizes(16, 2048, 8192, 32, 8, 128256, True), "7B": Sizes(32, 4096, 14336, 32, 8, 32000, False)}

# Where in a block its f16 factors lie, and values that make its weights about 0 on average with a deviation of 0.02.
FACTORS = {
    Type.Q8_0: {0: 2.7e-4},
    Type.Q4_0: {0: 4.3e-3},
    Type.Q4_K: {0: 7.7e-5, 2: 5.8e-4},
    Type.Q6_K: {208: 1.5e-5},
}


def block_type(mixture: str, name: str, layer: int, sizes: Sizes) -> Type:
    """Follows llama.cpp's quantiser, which gives some matrices more bits than the file's name says."""
    if mixture == "Q8_0":
        return Type.Q8_0
    if name == ("token_embd" if sizes.tied else "output"):
        return Type.Q6_K
    if mixture == "Q4_0":
        return Type.Q4_0
    eighth = sizes.layers // 8
    favoured = layer < eighth or layer >= 7 * eighth or (layer - eighth) % 3 == 2
    return Type.Q6_K if favoured and name in ("attn_v", "ffn_down") else Type.Q4_K


def random_blocks(random: np.random.Generator, kind: Type, rows: int, columns: int) -> np.ndarray:
    length, size = gguf.GGML_QUANT_SIZES[kind]
    words = random.bit_generator.random_raw(rows * columns // length * size // 8)
    blocks = words.view(np.uint8).reshape(-1, size)
    for offset, factor in FACTORS[kind].items():
        blocks.view(np.float16)[:, offset // 2] = factor
    if kind == Type.Q4_0:
        # Its codes average -0.5, which would push all activations one way.
        blocks.view(np.float16)[:, 0] *= random.choice(np.array([-1, 1], np.float16), len(blocks))
    return blocks.reshape(rows, -1)


def add_vocabulary(writer: gguf.GGUFWriter, size: int) -> None:
    """Adds a byte-level vocabulary of short words, with about as many merges for its size as Llama 3's."""
    tokens = [character for _, character in sorted(bytes_to_unicode().items())]
    merges = []
    for length in range(2, 5):
        for letters in product("Ġ" + ascii_lowercase, repeat=length):
            if len(tokens) < size - 2:
                word = "".join(letters)
                tokens.append(word)
                merges += [f"{word[:cut]} {word[cut:]}" for cut in sorted({1, length - 1})]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("llama-bpe")
    writer.add_token_list([*tokens, "<|begin_of_text|>", "<|end_of_text|>"])
    writer.add_token_types([gguf.TokenType.NORMAL] * len(tokens) + [gguf.TokenType.CONTROL] * 2)
    writer.add_token_merges(merges)
    writer.add_bos_token_id(size - 2)
    writer.add_eos_token_id(size - 1)


def write(path: Path, sizes: Sizes, mixture: str) -> None:
    width, keys = sizes.width, sizes.width // sizes.heads * sizes.key_heads
    shapes = {
        "attn_q": (width, width),
        "attn_k": (keys, width),
        "attn_v": (keys, width),
        "attn_output": (width, width),
        "ffn_gate": (sizes.hidden, width),
        "ffn_up": (sizes.hidden, width),
        "ffn_down": (width, sizes.hidden),
    }
    tables = ["token_embd"] if sizes.tied else ["token_embd", "output"]
    matrices = [(name, block_type(mixture, name, 0, sizes), (sizes.vocabulary, width)) for name in tables]
    norms = ["output_norm"]
    for layer in range(sizes.layers):
        matrices += [(f"blk.{layer}.{name}", block_type(mixture, name, layer, sizes), shapes[name]) for name in shapes]
        norms += [f"blk.{layer}.attn_norm", f"blk.{layer}.ffn_norm"]

    partial = path.with_suffix(".partial")
    writer = gguf.GGUFWriter(partial, "llama")
    writer.add_block_count(sizes.layers)
    writer.add_context_length(32768)
    writer.add_embedding_length(width)
    writer.add_feed_forward_length(sizes.hidden)
    writer.add_head_count(sizes.heads)
    writer.add_head_count_kv(sizes.key_heads)
    writer.add_layer_norm_rms_eps(1e-5)
    writer.add_rope_freq_base(500000)
    add_vocabulary(writer, sizes.vocabulary)
    for name, kind, shape in matrices:
        rows, row_bytes = gguf.quant_shape_to_byte_shape(shape, kind)
        writer.add_tensor_info(f"{name}.weight", (rows, row_bytes), np.dtype(np.uint8), rows * row_bytes, kind)
    for name in norms:
        writer.add_tensor_info(f"{name}.weight", (width,), np.dtype(np.float32), 4 * width)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_ti_data_to_file()
    random = np.random.default_rng(0)
    for _, kind, shape in matrices:
        writer.write_tensor_data(random_blocks(random, kind, *shape))
    for _ in norms:
        writer.write_tensor_data(np.ones(width, np.float32))
    writer.close()
    partial.rename(path)


if __name__ == "__main__":
    write(Path(sys.argv[3]), SIZES[sys.argv[1]], sys.argv[2])
