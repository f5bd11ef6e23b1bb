"""Exports the models of the benchmarks, with seeded random weights. Those that FOLDER already has are left alone.

    PYTHONPATH=tests/fixtures python tests/benchmarks/zoo.py FOLDER NAME ...

A name that ends in -f16, -int8 or -qdq is that form of the f32 model, made with ONNX Runtime's tools. Silero VAD
is copied, with its real weights, from the package silero-vad.
"""

import dataclasses
import importlib.metadata
import shutil
import sys
import warnings
from collections.abc import Callable
from pathlib import Path

import architectures
import export_control_flow
import export_models
import onnx
import torch
import transformers
from onnxruntime import quantization
from onnxruntime.transformers import float16
from torch import Tensor, nn
from torchvision import models

OPSET = 17
CALIBRATING_IMAGES = 4


@dataclasses.dataclass
class Specimen:
    model: nn.Module
    inputs: dict[str, Tensor]
    dynamic_axes: dict[str, dict[int, str]]
    outputs: tuple[str, ...] = ("output",)


def pixels(batch: int, side: int) -> Tensor:
    """Distributed as the harness's images are."""
    return (2 * torch.rand(batch, 3, side, side) - 1) * 3**0.5


def vision(model: nn.Module, side: int = 224, any_size: bool = False) -> Specimen:
    axes = {0: "batch", 2: "height", 3: "width"} if any_size else {0: "batch"}
    return Specimen(model, {"images": pixels(2, side)}, {"images": axes})


def encoder(model: nn.Module) -> Specimen:
    inputs = export_models.text()
    return Specimen(export_models.Text(model), inputs, {name: {0: "batch", 1: "length"} for name in inputs})


def deberta() -> Specimen:
    """The sizes of DeBERTa-v3-xsmall, but for a smaller vocabulary."""
    config = transformers.DebertaV2Config(
        vocab_size=30522,
        hidden_size=384,
        intermediate_size=1536,
        num_hidden_layers=12,
        num_attention_heads=6,
        relative_attention=True,
        position_buckets=256,
        pos_att_type=["p2c", "c2p"],
        norm_rel_ebd="layer_norm",
        share_att_key=True,
        position_biased_input=False,
    )
    return encoder(transformers.DebertaV2Model(config))


def whisper_encoder() -> Specimen:
    model = architectures.FirstOutput(transformers.WhisperModel(transformers.WhisperConfig()).encoder)
    return Specimen(model, {"features": torch.randn(1, 80, 3000)}, {"features": {0: "batch"}})


def gpt2_step() -> Specimen:
    config = transformers.GPT2Config()
    parts = range(2 * config.n_layer)
    past = {f"past_{part}": torch.randn(1, config.n_head, 7, config.n_embd // config.n_head) for part in parts}
    return Specimen(
        architectures.DecodingStep(transformers.GPT2LMHeadModel(config)),
        {"input_ids": torch.zeros(1, 1, dtype=torch.long), **past},
        {name: {2: "past"} for name in past},
        ("logits", *(f"present_{part}" for part in parts)),
    )


def lstm() -> Specimen:
    return Specimen(nn.LSTM(256, 256), {"steps": torch.randn(7, 2, 256)}, {"steps": {0: "length", 1: "batch"}})


SPECIMENS: dict[str, Callable[[], Specimen]] = {
    "resnet18": lambda: vision(models.resnet18()),
    "resnet50": lambda: vision(models.resnet50()),
    "mobilenet-v2": lambda: vision(models.mobilenet_v2()),
    "mobilenet-v3": lambda: vision(models.mobilenet_v3_large()),
    "efficientnet-b0": lambda: vision(models.efficientnet_b0()),
    "convnext-t": lambda: vision(models.convnext_tiny()),
    "unet": lambda: vision(architectures.UNet(), 256),
    "yolo": lambda: vision(architectures.YoloBackbone(), 640),
    "vit-b": lambda: vision(models.vit_b_16()),
    "swin-t": lambda: vision(models.swin_t()),
    "swin-t-dynamic": lambda: vision(models.swin_t(), any_size=True),
    "bert-base": lambda: encoder(transformers.BertModel(transformers.BertConfig(), add_pooling_layer=False)),
    "deberta": deberta,
    "whisper-tiny": whisper_encoder,
    "gpt2-step": gpt2_step,
    "lstm": lstm,
}


def choosy_ssdlite() -> export_control_flow.Example:
    """With random weights every box passes in every class. This bias to the background leaves a few thousand."""
    example = export_control_flow.ssdlite(miniature=False)
    for level in example.model.get_submodule("model.head.classification_head.module_list").children():
        level.get_parameter("1.bias").data.view(-1, 91)[:, 0] += 8.5
    return example


DATA_DEPENDENT: dict[str, Callable[[], export_control_flow.Example]] = {
    "ssdlite-sparse": choosy_ssdlite,
    "ssdlite": lambda: export_control_flow.ssdlite(miniature=False),
    "embedding-bag": lambda: export_control_flow.embedding_bag(miniature=False),
    "mel-front-end": lambda: export_control_flow.mel_front_end(miniature=False),
}


def specimen(name: str) -> Specimen:
    """The same name gives the same weights in every process."""
    torch.manual_seed(0)
    made = SPECIMENS[name]()
    export_models.enliven(made.model, made.inputs)
    return made


def to_f16(source: Path, file: Path) -> None:
    onnx.save(float16.convert_float_to_float16(onnx.load(source), keep_io_types=True), file)


def to_dynamic_int8(source: Path, file: Path) -> None:
    """Weights keep seven bits, as ONNX Runtime's products of eight overflow on a processor without VNNI."""
    quantization.quantize_dynamic(source, file, per_channel=True, reduce_range=True)


class CalibratingImages(quantization.CalibrationDataReader):
    def __init__(self) -> None:
        torch.manual_seed(0)
        self.images = iter([{"images": pixels(1, 224).numpy()} for _ in range(CALIBRATING_IMAGES)])

    def get_next(self) -> dict[str, object] | None:
        return next(self.images, None)


def to_qdq(source: Path, file: Path) -> None:
    unsigned = quantization.QuantType.QUInt8
    images = CalibratingImages()
    quantization.quantize_static(source, file, images, per_channel=True, reduce_range=True, activation_type=unsigned)


FORMS = {"f16": to_f16, "int8": to_dynamic_int8, "qdq": to_qdq}


def export(folder: Path, name: str) -> Path:
    file = folder / f"{name}.onnx"
    if file.exists():
        return file
    partial = folder / f"{name}.partial.onnx"
    base, _, form = name.rpartition("-")
    if form in FORMS:
        FORMS[form](export(folder, base), partial)
    elif name == "silero-vad":
        shutil.copy(str(importlib.metadata.distribution(name).locate_file("silero_vad/data/silero_vad.onnx")), partial)
    elif name in DATA_DEPENDENT:
        torch.manual_seed(0)
        export_control_flow.export(DATA_DEPENDENT[name](), partial)
    else:
        made = specimen(name)
        torch.onnx.export(
            made.model,
            tuple(made.inputs.values()),
            partial,
            input_names=list(made.inputs),
            output_names=list(made.outputs),
            dynamic_axes=made.dynamic_axes,
            opset_version=OPSET,
            dynamo=False,
        )
    print("exported", partial.rename(file), flush=True)
    return file


def main() -> None:
    warnings.simplefilter("ignore")
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    for name in sys.argv[2:]:
        export(folder, name)


if __name__ == "__main__":
    main()
