"""The models that Weft's side takes from the samples and from MiniLM's ONNX file, with the same parameter names."""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional


def attend(packed: Tensor, heads: int, mask: Tensor | None) -> Tensor:
    """Takes queries, keys and values side by side, and is causal where there is no mask."""
    batch, length, _ = packed.shape
    q, k, v = packed.view(batch, length, 3, heads, -1).permute(2, 0, 3, 1, 4)
    attended = functional.scaled_dot_product_attention(q, k, v, mask, is_causal=mask is None)
    return attended.transpose(1, 2).reshape(batch, length, -1)


class Classifier(nn.Module):
    """The share that dropout drops is a tensor, so that the check without it needs no second compilation."""

    def __init__(self) -> None:
        super().__init__()
        self.conv1 = nn.Conv2d(1, 16, 3, padding=1)
        self.conv2 = nn.Conv2d(16, 32, 3, padding=1)
        self.fc1 = nn.Linear(32 * 7 * 7, 64)
        self.fc2 = nn.Linear(64, 10)
        self.register_buffer("dropout", torch.zeros(()), persistent=False)
        self.to(memory_format=torch.channels_last)

    def forward(self, images: Tensor) -> Tensor:
        x = ((images.float() - 73) / 90).unsqueeze(1)
        x = functional.max_pool2d(self.conv1(x), 2).relu()
        x = functional.max_pool2d(self.conv2(x), 2).relu()
        x = self.fc1(x.flatten(1)).relu()
        return self.fc2(x * ((torch.rand_like(x) >= self.dropout) / (1 - self.dropout)))


class GptBlock(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.attention_norm = nn.LayerNorm(width)
        self.attention = nn.MultiheadAttention(width, heads)
        self.feed_forward_norm = nn.LayerNorm(width)
        self.up = nn.Linear(width, 4 * width)
        self.down = nn.Linear(4 * width, width)

    def forward(self, x: Tensor) -> Tensor:
        attention = self.attention
        packed = functional.linear(self.attention_norm(x), attention.in_proj_weight, attention.in_proj_bias)
        x = x + attention.out_proj(attend(packed, attention.num_heads, None))
        return x + self.down(functional.gelu(self.up(self.feed_forward_norm(x))))


class Gpt(nn.Module):
    def __init__(self, characters: int, context: int = 64, width: int = 96, heads: int = 3, blocks: int = 2) -> None:
        super().__init__()
        self.tokens = nn.Embedding(characters, width)
        self.positions = nn.Embedding(context, width)
        self.blocks = nn.Sequential(*(GptBlock(width, heads) for _ in range(blocks)))
        self.norm = nn.LayerNorm(width)
        self.head = nn.Linear(width, characters)

    def forward(self, tokens: Tensor) -> Tensor:
        return self.head(self.norm(self.blocks(self.tokens(tokens) + self.positions.weight)))


class MiniLm(nn.Module):
    """BERT with no framework around it, and one product for queries, keys and values."""

    LAYERS, HEADS, EPSILON = 6, 12, 1e-12

    def __init__(self, file: Path) -> None:
        import onnx  # Only these rows need it.

        super().__init__()
        graph = onnx.load(file).graph
        stored = {tensor.name: torch.tensor(onnx.numpy_helper.to_array(tensor)) for tensor in graph.initializer}
        # The exporter has transposed the matrices and dropped their names, which the nodes still carry.
        for node in graph.node:
            if node.op_type == "MatMul" and node.input[1] in stored:
                stored[node.name[1:].replace("/", ".").replace("MatMul", "weight")] = stored[node.input[1]].T

        def linear(*names: str) -> nn.Module:
            layer = nn.Linear(1, 1)
            layer.weight.data = torch.cat([stored[f"{name}.weight"] for name in names]).contiguous()
            layer.bias.data = torch.cat([stored[f"{name}.bias"] for name in names])
            return layer

        def norm(name: str) -> nn.Module:
            weight, bias = stored[f"{name}.LayerNorm.weight"], stored[f"{name}.LayerNorm.bias"]
            layer = nn.LayerNorm(len(weight), self.EPSILON)
            layer.load_state_dict({"weight": weight, "bias": bias})
            return layer

        def block(name: str) -> nn.Module:
            attention = [linear(*(f"{name}.attention.self.{part}" for part in ("query", "key", "value")))]
            attention += [linear(f"{name}.attention.output.dense"), norm(f"{name}.attention.output")]
            feed_forward = [linear(f"{name}.intermediate.dense"), linear(f"{name}.output.dense")]
            return nn.ModuleList([*attention, *feed_forward, norm(f"{name}.output")])

        self.words, self.positions, self.types = (
            nn.Parameter(stored[f"embeddings.{kind}_embeddings.weight"]) for kind in ("word", "position", "token_type")
        )
        self.norm = norm("embeddings")
        self.blocks = nn.ModuleList(block(f"encoder.layer.{i}") for i in range(self.LAYERS))
        self.eval()

    def forward(self, ids: Tensor, mask: Tensor, types: Tensor) -> Tensor:
        embedded = functional.embedding(ids, self.words) + functional.embedding(types, self.types)
        x = self.norm(embedded + self.positions[: ids.shape[1]])
        bias = (1.0 - mask[:, None, None, :]) * torch.finfo(x.dtype).min
        for project, merge, attention_norm, widen, narrow, output_norm in self.blocks:
            x = attention_norm(merge(attend(project(x), self.HEADS, bias)).add_(x))
            x = output_norm(narrow(functional.gelu(widen(x))).add_(x))
        return x


def fold_batch_norms(model: nn.Module) -> nn.Module:
    """Gives eager mode what the ONNX exporter gives the others. Each batch norm follows its convolution."""
    for parent in list(model.modules()):
        children = list(parent.named_children())
        for (first, conv), (second, norm) in zip(children, children[1:], strict=False):
            if isinstance(conv, nn.Conv2d) and isinstance(norm, nn.BatchNorm2d):
                setattr(parent, first, nn.utils.fuse_conv_bn_eval(conv, norm))
                setattr(parent, second, nn.Identity())
    return model
