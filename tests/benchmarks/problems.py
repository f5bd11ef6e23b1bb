"""The rows of Rows.java in PyTorch. Where it helps, eager mode gets a form that works in place in reused outputs."""

import dataclasses
import functools
import itertools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import networks
import torch
from torch import Tensor, nn
from torch.nn import functional

Function = Callable[..., Tensor]

COPIES = 8
ADAM_RATE = 0.1
SAMPLE_TEXTS, TEXTS_IN_BATCH = 100, 16
CHECKED_STEPS, CHECKED_RATE, TIMED_RATE = 3, 1e-3, 1e-6
TUNING_RATE = 5e-5


@dataclasses.dataclass
class Setting:
    arrays: Callable[[], dict[str, Tensor]]
    compiled: bool
    cache: Path

    def operands(self) -> list[Tensor]:
        return list(self.arrays().values())

    def optimise(self, function: Function) -> Function:
        return torch.compile(function, dynamic=False, fullgraph=True) if self.compiled else function


@dataclasses.dataclass
class Call:
    run: Callable[[], object]
    check: Callable[[], Tensor]
    # A typical part of a run that takes many seconds.
    practice: Callable[[], object] | None = None


def calling(function: Function, *arguments: Any) -> Call:
    run = functools.partial(function, *arguments)
    return Call(run, run)


def layer_norm(x: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    return functional.layer_norm(x, weight.shape, weight, bias)


def variance_in_place(scratch: Tensor, x: Tensor) -> Tensor:
    """Several times faster than eager mode's own var."""
    return torch.sub(x, x.mean(0), out=scratch).square_().mean(0)


def variance(x: Tensor) -> Tensor:
    return (x - x.mean(0)).square().mean(0)


# Each row's plain form, and its form with a reused array of the largest operand's shape in front.
FUSED: dict[str, tuple[Function, Function]] = {
    "chain": (
        lambda x, y: ((x * y + 1).tanh() * x).relu(),
        lambda out, x, y: torch.mul(x, y, out=out).add_(1).tanh_().mul_(x).relu_(),
    ),
    "gelu": (
        lambda x, bias: functional.gelu(x + bias),
        lambda out, x, bias: torch.ops.aten.gelu_(torch.add(x, bias, out=out)),
    ),
    "softmax": (
        lambda x: (x * 0.125).softmax(1),
        lambda out, x: torch.softmax(torch.mul(x, 0.125, out=out), 1, out=out),
    ),
    "gated-softmax": (
        lambda x, u: (functional.silu(x) * u).softmax(1),
        lambda out, x, u: torch.softmax(torch.ops.aten.silu.out(x, out=out).mul_(u), 1, out=out),
    ),
    "layer-norm": (
        lambda x, y, weight, bias: layer_norm(x + y, weight, bias),
        lambda out, x, y, weight, bias: layer_norm(torch.add(x, y, out=out), weight, bias),
    ),
    "distance": (
        lambda x, y: (x - y).square().sum(1),
        lambda out, x, y: torch.linalg.vector_norm(torch.sub(x, y, out=out), dim=1).square_(),
    ),
    "variance": (variance, variance_in_place),
    "cumsum": (lambda x: x.square().cumsum(1), lambda out, x: torch.mul(x, x, out=out).cumsum_(1)),
    "transpose": (lambda x, y: y + x.T, lambda out, x, y: torch.add(y, x.T, out=out)),
}


def fused(name: str, setting: Setting) -> Call:
    plain, in_place = FUSED[name]
    operands = setting.operands()
    if setting.compiled:
        return calling(setting.optimise(plain), *operands)
    return calling(in_place, torch.empty_like(max(reversed(operands), key=Tensor.numel)), *operands)


def copy(out: Tensor, source: Tensor) -> Tensor:
    for _ in range(COPIES):
        out.copy_(source)
    return out


def adam(setting: Setting) -> Call:
    arrays = setting.arrays()
    parameter = arrays["parameter"]
    parameter.grad = arrays["gradient"]
    optimizer = torch.optim.Adam([parameter], ADAM_RATE, fused=not setting.compiled)
    step = torch.compile(optimizer.step) if setting.compiled else optimizer.step

    def check() -> Tensor:
        step()
        return parameter

    return Call(step, check)


def product(setting: Setting) -> Call:
    left, right = setting.operands()
    if setting.compiled:
        return calling(setting.optimise(lambda a, b: a @ b), left, right)
    return calling(functools.partial(torch.mm, out=left @ right), left, right)


def linear(weight: Tensor, bias: Tensor | None = None) -> nn.Linear:
    """A module's parameters are what torch.compile may pack ahead of time."""
    layer = nn.Linear(*weight.shape, bias=bias is not None)
    layer.weight.copy_(weight.T)
    if bias is not None:
        layer.bias.copy_(bias)
    return layer.eval()


def vision(name: str, setting: Setting) -> Call:
    import zoo  # Only these rows need torchvision and transformers.

    model = networks.fold_batch_norms(zoo.specimen(name).model).to(memory_format=torch.channels_last)
    return calling(setting.optimise(model), setting.operands()[0].contiguous(memory_format=torch.channels_last))


def mini_lm(setting: Setting) -> Call:
    arrays = setting.arrays()
    model = setting.optimise(networks.MiniLm(setting.cache / "minilm.onnx"))
    return calling(model, arrays["input_ids"], arrays["attention_mask"], arrays["token_type_ids"])


def embedding(setting: Setting) -> Call:
    """sentence-transformers sorts the texts by length itself."""
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(str(setting.cache / "text/model"), device="cpu")
    texts = (setting.cache / "text/texts.txt").read_text(encoding="utf-8").splitlines()
    encode = functools.partial(model.encode, batch_size=TEXTS_IN_BATCH, convert_to_tensor=True)
    sample = functools.partial(encode, texts[:SAMPLE_TEXTS])
    return Call(functools.partial(encode, texts), sample, sample)


def fine_tuning(name: str, setting: Setting) -> Call:
    import peft
    import transformers

    torch.set_grad_enabled(True)
    arrays = setting.arrays()
    batch = {key: arrays.pop(key) for key in ("input_ids", "attention_mask", "labels") if key in arrays}
    model: Any
    if name == "lora-gpt2":
        model = transformers.AutoModelForCausalLM.from_pretrained("openai-community/gpt2", use_cache=False)
        lora = peft.LoraConfig(r=8, lora_alpha=16, target_modules=["c_attn"], fan_in_fan_out=True)
        peft.inject_adapter_in_model(lora, model)
        arrays = {key.replace(".weight", ".default.weight"): value for key, value in arrays.items()}
        batch["labels"] = batch["input_ids"]
    else:
        model = transformers.BertForSequenceClassification.from_pretrained("sentence-transformers/all-MiniLM-L6-v2")
    assert not model.load_state_dict(arrays, strict=False).unexpected_keys
    trained = [parameter for parameter in model.train().parameters() if parameter.requires_grad]
    optimizer = torch.optim.AdamW(trained, TUNING_RATE, weight_decay=0.01, fused=True)

    def loss_of_batch() -> Tensor:
        return model(**batch).loss

    timed = torch.compile(loss_of_batch, dynamic=False) if setting.compiled else loss_of_batch

    def step(forward: Function) -> Tensor:
        optimizer.zero_grad()
        loss = forward()
        loss.backward()
        optimizer.step()
        return loss

    def check() -> Tensor:
        model.eval()
        losses = torch.stack([step(loss_of_batch) for _ in range(CHECKED_STEPS)])
        optimizer.param_groups[0]["lr"] = TIMED_RATE
        model.train()
        step(timed)
        return losses

    return Call(functools.partial(step, timed), check)


def training(name: str, setting: Setting) -> Call:
    torch.set_grad_enabled(True)
    weights = setting.arrays()
    examples, labels = weights.pop("examples"), weights.pop("labels").long().flatten()
    is_gpt = name == "train-gpt"
    model = networks.Gpt(len(weights["head.bias"])) if is_gpt else networks.Classifier()
    model.load_state_dict(weights)
    parameters = list(model.parameters())
    if is_gpt:
        decayed = [p for key, p in model.named_parameters() if key.endswith("weight") and "norm" not in key]
        others = [p for p in parameters if not any(p is other for other in decayed)]
        groups = [{"params": decayed, "weight_decay": 0.1}, {"params": others, "weight_decay": 0}]
        optimizer = torch.optim.AdamW(groups, CHECKED_RATE, betas=(0.9, 0.99), fused=True)
    else:
        optimizer = torch.optim.Adam(parameters, CHECKED_RATE, fused=True)
    forward = setting.optimise(lambda x, y: functional.cross_entropy(model(x).flatten(0, -2), y))

    def step() -> Tensor:
        optimizer.zero_grad()
        loss = forward(examples, labels)
        loss.backward()
        if is_gpt:
            nn.utils.clip_grad_norm_(parameters, 1, foreach=True)
        optimizer.step()
        return loss

    def check() -> Tensor:
        losses = torch.stack([step() for _ in range(CHECKED_STEPS)])
        for group in optimizer.param_groups:
            group["lr"] = TIMED_RATE
        if not is_gpt:
            model.dropout.fill_(0.1)
        return losses

    return Call(step, check)


def table_step(name: str, setting: Setting) -> Call:
    torch.set_grad_enabled(True)
    arrays = setting.arrays()
    table = nn.Embedding.from_pretrained(arrays["table"], freeze=False, sparse=True)
    rule, rate = (torch.optim.SparseAdam, 1e-2) if "adam" in name else (torch.optim.SGD, 1.0)
    optimizer = rule(table.parameters(), rate)
    batches = arrays["ids"].long().unbind()
    turns = itertools.cycle(batches)

    def step(ids: Tensor) -> Tensor:
        optimizer.zero_grad()
        left, right = table(ids)
        loss = functional.mse_loss((left * right).sum(1), arrays["ratings"])
        loss.backward()
        optimizer.step()
        return loss

    return Call(lambda: step(next(turns)), lambda: torch.stack([step(batches[0]) for _ in range(CHECKED_STEPS)]))


def create(row: str, setting: Setting) -> Call | None:
    """Returns the row's work, or None where PyTorch takes no part."""
    torch.set_grad_enabled(False)
    name = row.removesuffix("-10x")
    match name:
        case _ if name in FUSED:
            return fused(name, setting)
        case "adam":
            return adam(setting)
        case "copy" if not setting.compiled:
            (source,) = setting.operands()
            return calling(copy, torch.empty_like(source), source)
        case "cumsum-1e7" | "cumsum-1e8" if not setting.compiled:
            (source,) = setting.operands()
            return calling(functools.partial(torch.cumsum, out=torch.empty_like(source)), source, 0)
        case "top-100" | "top-100-ascending" if not setting.compiled:
            return calling(lambda scores: scores.topk(100).values, *setting.operands())
        case "sort-1e6" | "sort-1e7" if not setting.compiled:
            return calling(lambda scores: scores.sort(stable=True).values, *setting.operands())
        case "gemm-weights":
            x, weight = setting.operands()
            return calling(setting.optimise(linear(weight)), x)
        case _ if name.startswith("gemm-"):
            return product(setting)
        case "causal":
            attention = functools.partial(functional.scaled_dot_product_attention, is_causal=True)
            return calling(setting.optimise(attention), *setting.operands())
        case "minilm-1x16" | "minilm-1x128" | "minilm-16x128":
            return mini_lm(setting)
        case "embed" if not setting.compiled:
            return embedding(setting)
        case "resnet18" | "resnet50" | "mobilenet-v2":
            return vision(name, setting)
        case "mlp":
            x, *parameters = setting.operands()
            model = nn.Sequential(linear(*parameters[:2]), nn.ReLU(inplace=True), linear(*parameters[2:]))
            return calling(setting.optimise(model), x)
        case "train-cnn" | "train-gpt":
            return training(name, setting)
        case _ if name.startswith("table-") and not setting.compiled:
            return table_step(name, setting)
        case "tune-minilm" | "lora-gpt2":
            return fine_tuning(name, setting)
    return None
