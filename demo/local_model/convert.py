"""SmolLM2's BF16 safetensors to an 8-bit GGUF file, without torch."""

import errno
import json
import math
import os
import shutil
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from gguf.utility import LocalTensor, SafetensorsLocal
from numpy.typing import NDArray

from demo.local_model.errors import LocalModelError
from demo.local_model.progress import Report

ROTARY_HEADS = {"q_proj": "num_attention_heads", "k_proj": "num_key_value_heads"}


def convert(snapshot: Path, target: Path, report: Report) -> None:
    """Write `target` whole or not at all. The caller keeps other writers away."""
    # A fixed name, so that what a killed run left behind is overwritten and not orphaned.
    partial = target.with_suffix(".part")
    writer = gguf.GGUFWriter(partial, "llama")
    try:
        config = json.loads((snapshot / "config.json").read_bytes())
        _describe_model(writer, config)
        _describe_tokenizer(writer, snapshot)
        with SafetensorsLocal(snapshot / "model.safetensors") as tensors:
            size = _describe_tensors(writer, tensors, config)
            # numpy reports a short write without its errno, so a full disk is caught up front.
            if shutil.disk_usage(target.parent).free < size:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            writer.write_header_to_file()
            writer.write_kv_data_to_file()
            writer.write_ti_data_to_file()
            for done, (name, tensor) in enumerate(tensors.items(), start=1):
                values = _values(name, tensor, config)
                writer.write_tensor_data(gguf.quantize(values, _storage(tensor)))
                report("Converting the model (first run only)", done / len(tensors))
        writer.close()
        with partial.open("rb+") as file:
            os.fsync(file.fileno())
        partial.replace(target)
    except (KeyError, ValueError) as error:
        raise LocalModelError(
            f"The files in {snapshot} are not a readable SmolLM2 model ({error!r}). Delete the "
            "model from the hub's cache (`hf cache rm`) and start again."
        ) from error
    finally:
        writer.close()
        partial.unlink(missing_ok=True)


def _describe_model(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])


def _describe_tokenizer(writer: gguf.GGUFWriter, snapshot: Path) -> None:
    tokenizer = json.loads((snapshot / "tokenizer.json").read_bytes())
    ids = tokenizer["model"]["vocab"]
    tokens = sorted(ids, key=ids.__getitem__)
    control = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if token in control else gguf.TokenType.NORMAL for token in tokens]
    )
    writer.add_add_bos_token(False)
    gguf.SpecialVocab(snapshot, load_merges=True).add_to_gguf(writer, quiet=True)


def _describe_tensors(
    writer: gguf.GGUFWriter, tensors: dict[str, LocalTensor], config: dict[str, Any]
) -> int:
    """List every tensor first, so that only one is ever in memory. Returns their total bytes."""
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    total = 0
    for name, tensor in tensors.items():
        gguf_name = names.get_name(name, try_suffixes=(".weight",))
        if gguf_name is None or tensor.dtype != "BF16":
            raise ValueError(f"unexpected {tensor.dtype} tensor {name}")
        storage = _storage(tensor)
        size = math.prod(gguf.quant_shape_to_byte_shape(tensor.shape, storage))
        writer.add_tensor_info(gguf_name, tensor.shape, np.dtype(np.float32), size, storage)
        total += size
    return total


def _storage(tensor: LocalTensor) -> gguf.GGMLQuantizationType:
    # llama.cpp needs the one-dimensional norms at full precision.
    is_norm = len(tensor.shape) == 1
    return gguf.GGMLQuantizationType.F32 if is_norm else gguf.GGMLQuantizationType.Q8_0


def _values(name: str, tensor: LocalTensor, config: dict[str, Any]) -> NDArray[np.float32]:
    # numpy has no BF16, which is the upper half of a float32.
    bits = tensor.mmap_bytes().view(np.uint16).astype(np.uint32)
    bits <<= 16
    values: NDArray[np.float32] = bits.view(np.float32).reshape(tensor.shape)
    if heads := ROTARY_HEADS.get(name.split(".")[-2]):
        # Transformers keeps each head's rotary pairs in two halves; llama.cpp interleaves them.
        halves = values.reshape(config[heads], 2, -1, values.shape[1])
        return halves.swapaxes(1, 2).reshape(values.shape)
    return values
