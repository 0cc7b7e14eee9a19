"""A BERT's layers as an ONNX Runtime graph whose matrix products are in 8-bit integers.

Weights get a scale for each output, and states one for each token. So a token with large values costs
the others no precision, a text's vector does not depend on its batch, and nothing is calibrated.
"""

from operator import attrgetter
from typing import Any

import numpy as np
import torch
from torch import nn
from transformers import PreTrainedModel

from lib.errors import InputError, optional

# Where each family keeps its layers; and in a layer, q, k, v, out, norm, expand, shrink and norm.
_BERT = (
    attrgetter("encoder.layer"),
    attrgetter(
        *(f"attention.self.{name}" for name in ("query", "key", "value")),
        *("attention.output.dense", "attention.output.LayerNorm"),
        *("intermediate.dense", "output.dense", "output.LayerNorm"),
    ),
)
_DISTILBERT = (
    attrgetter("transformer.layer"),
    attrgetter(
        *(f"attention.{name}_lin" for name in ("q", "k", "v", "out")),
        *("sa_layer_norm", "ffn.lin1", "ffn.lin2", "output_layer_norm"),
    ),
)
FAMILIES = {"bert": _BERT, "roberta": _BERT, "xlm-roberta": _BERT, "distilbert": _DISTILBERT}
FUSED = "com.microsoft"  # the runtime's own operators


def check(config: Any) -> None:
    activation = getattr(config, "hidden_act", None) or getattr(config, "activation", None)
    if config.model_type not in FAMILIES or activation != "gelu" or getattr(config, "is_decoder", False):
        raise InputError(f"int8 is for {', '.join(FAMILIES)} with GELU, not for this {config.model_type}.")
    for module in ("onnx", "onnxruntime"):
        optional(module, "int8", "int8")


def _largest_weight() -> int:
    """Without VNNI, x86 adds two products in 16 bits, which 8-bit weights would overflow."""
    x86 = torch.backends.cpu.get_cpu_capability().startswith("AVX")
    return 63 if x86 and not getattr(torch.cpu, "_is_vnni_supported", bool)() else 127


class _Graph:
    """Values go by name. Anything else that an operator is given becomes a constant."""

    def __init__(self) -> None:
        import onnx

        self.onnx, self.nodes, self.constants = onnx, list[Any](), list[Any]()

    def _name(self, value: Any) -> str:
        if isinstance(value, str):
            return value
        array = value.detach().numpy() if isinstance(value, torch.Tensor) else np.asarray(value)
        self.constants.append(self.onnx.numpy_helper.from_array(array, f"c{len(self.constants)}"))
        return str(self.constants[-1].name)

    def op(self, kind: str, *inputs: Any, **settings: Any) -> str:
        name = f"v{len(self.nodes)}"
        self.nodes.append(self.onnx.helper.make_node(kind, map(self._name, inputs), [name], **settings))
        return name

    def linear(self, x: str, *layers: nn.Linear, signed: bool = True) -> list[str]:
        """Without the bias, which the next operator adds in passing. A GELU's output is never below -0.17."""
        size = self.op("ReduceMax", self.op("Abs", x) if signed else x, [-1])
        size = self.op("Max", size, np.float32(1e-6 if signed else 0.17))
        step, zero, results = np.float32(1 / 127), np.uint8(128), []
        integers = self.op("QuantizeLinear", self.op("Div", x, size), step, zero)
        for layer in layers:
            scales = layer.weight.abs().amax(dim=1).clamp(min=1e-12) / _largest_weight()
            weight = (layer.weight.T / scales).round().to(torch.int8)
            product = self.op("MatMulIntegerToFloat", integers, weight, step, scales, zero, domain=FUSED)
            results.append(self.op("Mul", product, size))
        return results

    def add_and_norm(self, x: str, skip: str, layer: nn.Linear, norm: nn.LayerNorm) -> str:
        inputs = x, skip, norm.weight, norm.bias, layer.bias
        return self.op("SkipLayerNormalization", *inputs, epsilon=norm.eps, domain=FUSED)


def session(backbone: PreTrainedModel) -> Any:
    """From "x", the embeddings of texts of one length (B, T, width), to their last states."""
    import onnxruntime

    graph, x = _Graph(), "x"
    layers, parts = FAMILIES[backbone.config.model_type]
    for q, k, v, out, norm_1, expand, shrink, norm_2 in map(parts, layers(backbone)):
        bias, heads = torch.cat([q.bias, k.bias, v.bias]), backbone.config.num_attention_heads
        mixed = graph.op("MultiHeadAttention", *graph.linear(x, q, k, v), bias, num_heads=heads, domain=FUSED)
        x = graph.add_and_norm(graph.linear(mixed, out)[0], x, out, norm_1)
        wide = graph.op("BiasGelu", *graph.linear(x, expand), expand.bias, domain=FUSED)
        x = graph.add_and_norm(graph.linear(wide, shrink, signed=False)[0], x, shrink, norm_2)
    make, shape = graph.onnx.helper, ["texts", "tokens", backbone.config.hidden_size]
    ends = ([make.make_tensor_value_info(name, graph.onnx.TensorProto.FLOAT, shape)] for name in ("x", x))
    model = make.make_model(
        make.make_graph(graph.nodes, "layers", *ends, graph.constants),
        opset_imports=[make.make_opsetid("", 18), make.make_opsetid(FUSED, 1)],
        ir_version=9,
    )
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.enable_mem_pattern = 1, False
    onnxruntime.disable_telemetry_events()
    return onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])
