"""Turns a folder with SmolLM2's published files into an 8-bit GGUF file. Run by .ci/model-server.

llama.cpp's own converter needs PyTorch, and is not part of its conda package.
"""

import json
import sys
from pathlib import Path

import gguf
import numpy

EIGHT_BITS = gguf.GGMLQuantizationType.Q8_0


def weights(path):
    """Reads a safetensors file of bfloat16, which is the upper half of a float32."""
    with path.open("rb") as file:
        table = json.loads(file.read(int.from_bytes(file.read(8), "little")))
        body = file.tell()
    table.pop("__metadata__", None)
    for name, entry in table.items():
        assert entry["dtype"] == "BF16", f"{name} is {entry['dtype']}"
        halves = numpy.memmap(path, "<u2", "r", offset=body + entry["data_offsets"][0], shape=tuple(entry["shape"]))
        yield name, numpy.left_shift(numpy.asarray(halves), 16, dtype="<u4").view("<f4")


def interleaved(matrix, head_size):
    """Rotary embedding pairs row i of a head with row i + half in Transformers, and with its neighbour in llama.cpp."""
    half = head_size // 2
    heads = range(0, len(matrix), head_size)
    return matrix[[head + row + offset for head in heads for row in range(half) for offset in (0, half)]]


def describe_network(writer, config, head_size):
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_dimension_count(head_size)
    writer.add_rope_freq_base(config["rope_theta"])


def describe_tokenizer(writer, folder):
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    numbers = tokenizer["model"]["vocab"]
    tokens = sorted(numbers, key=numbers.get)
    control = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if token in control else gguf.TokenType.NORMAL for token in tokens])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)


def convert(folder, target):
    config = json.loads((folder / "config.json").read_bytes())
    head_size = config["hidden_size"] // config["num_attention_heads"]
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    writer = gguf.GGUFWriter(target, "llama")
    describe_network(writer, config, head_size)
    describe_tokenizer(writer, folder)
    for published_name, values in weights(folder / "model.safetensors"):
        name = names.get_name(published_name, try_suffixes=[".weight"])
        if values.ndim == 1:
            writer.add_tensor(name, values)
        else:
            rotated = name.endswith(("attn_q.weight", "attn_k.weight"))
            matrix = interleaved(values, head_size) if rotated else values
            writer.add_tensor(name, gguf.quantize(matrix, EIGHT_BITS), raw_dtype=EIGHT_BITS)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    convert(*map(Path, sys.argv[1:]))
