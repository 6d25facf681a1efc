"""A real llama.cpp server on loopback, with a small open chat model."""

import json
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import gguf
from huggingface_hub import snapshot_download
from safetensors.torch import load_file

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def program():
    """`.ci/run` installs it into the checkout's virtual environment."""
    return shutil.which("llama-server") or shutil.which(
        "llama-server", path=Path(__file__).parents[2] / ".venv" / "llama" / "bin"
    )


def convert(path):
    """Writes the model in llama.cpp's own format."""
    folder = Path(
        snapshot_download(MODEL, allow_patterns=["*config.json", "tokenizer.json", "model.safetensors"])
    )
    config, words, chat = (
        json.loads((folder / f"{name}.json").read_text("utf-8"))
        for name in ("config", "tokenizer", "tokenizer_config")
    )
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])

    tokens = sorted(words["model"]["vocab"], key=words["model"]["vocab"].get)
    special = {one["content"] for one in words["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if t in special else gguf.TokenType.NORMAL for t in tokens]
    )
    writer.add_token_merges(
        [one if isinstance(one, str) else " ".join(one) for one in words["model"]["merges"]]
    )
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_chat_template(chat["chat_template"])

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, tensor in load_file(folder / "model.safetensors").items():
        # llama.cpp rotates neighbouring dimensions of a head, where Transformers rotates its two halves.
        if count := heads.get(name.split(".")[-2]):
            tensor = tensor.view(count, 2, -1, tensor.shape[1]).transpose(1, 2).reshape(tensor.shape)
        array = (tensor.half() if tensor.ndim > 1 else tensor.float()).numpy()
        writer.add_tensor(names.get_name(name, try_suffixes=[".weight"]), array)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path


@contextmanager
def serving(model, port, key, log):
    options = [
        "--host",
        "127.0.0.1",
        "--port",
        port,
        "--api-key",
        key,
        "-c",
        2048,
        "-np",
        1,
        "-t",
        1,
        "--no-warmup",
    ]
    with subprocess.Popen([program(), "-m", model, *map(str, options)], stdout=log, stderr=log) as server:
        try:
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()
