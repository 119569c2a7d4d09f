"""Embeds sentences with all-MiniLM-L6-v2, written in plain JAX, and prints each one's nearest neighbour."""

import argparse
import json
import statistics
import time
from functools import partial
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
from huggingface_hub import snapshot_download
from safetensors.numpy import load_file
from tokenizers import Tokenizer

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
MAX_TOKENS = 256

Weights = dict[str, jax.Array]


@partial(jax.jit, static_argnames=("layers", "heads", "epsilon"))
def embed(weights: Weights, ids: jax.Array, mask: jax.Array, layers: int, heads: int, epsilon: float) -> jax.Array:
    """Runs the BERT encoder, averages over each sentence's tokens and scales the result to unit length."""
    sentences, length = ids.shape

    def linear(x: jax.Array, name: str) -> jax.Array:
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def layer_norm(x: jax.Array, name: str) -> jax.Array:
        x = (x - x.mean(-1, keepdims=True)) * jax.lax.rsqrt(x.var(-1, keepdims=True) + epsilon)
        return x * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    def attention(x: jax.Array, name: str) -> jax.Array:
        query, key, value = (
            linear(x, f"{name}.{part}").reshape(sentences, length, heads, -1) for part in ("query", "key", "value")
        )
        scores = jnp.einsum("sqhd,skhd->shqk", query, key) * query.shape[-1] ** -0.5
        shares = jax.nn.softmax(scores, where=mask[:, None, None, :])
        return jnp.einsum("shqk,skhd->sqhd", shares, value).reshape(x.shape)

    x = (
        weights["embeddings.word_embeddings.weight"][ids]
        + weights["embeddings.position_embeddings.weight"][:length]
        + weights["embeddings.token_type_embeddings.weight"][0]
    )
    x = layer_norm(x, "embeddings")
    for index in range(layers):
        layer = f"encoder.layer.{index}"
        context = attention(x, f"{layer}.attention.self")
        x = layer_norm(x + linear(context, f"{layer}.attention.output.dense"), f"{layer}.attention.output")
        hidden = jax.nn.gelu(linear(x, f"{layer}.intermediate.dense"), approximate=False)
        x = layer_norm(x + linear(hidden, f"{layer}.output.dense"), f"{layer}.output")
    pooled = x.sum(1, where=mask[:, :, None])  # normalizing makes a sum as good as a mean
    return pooled * jax.lax.rsqrt(jnp.square(pooled).sum(-1, keepdims=True))


def model_folder(model: str) -> Path:
    if Path(model).is_dir():
        return Path(model)
    return Path(snapshot_download(model, allow_patterns=["config.json", "tokenizer.json", "model.safetensors"]))


def tokenize(folder: Path, sentences: list[str]) -> tuple[jax.Array, jax.Array]:
    """Returns the token ids, padded to the longest sentence, and a mask that is false on the padding."""
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.enable_truncation(MAX_TOKENS)
    tokenizer.enable_padding()
    encodings = tokenizer.encode_batch(sentences)
    return jnp.array([e.ids for e in encodings]), jnp.array([e.attention_mask for e in encodings], dtype=bool)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=MODEL, help="a name on the Hugging Face hub, or a folder")
    parser.add_argument("--sentences", type=Path, default=Path(__file__).with_name("sentences.txt"), help="one a line")
    parser.add_argument("--runs", type=int, default=10, help="timed runs after the first (default: %(default)s)")
    parser.add_argument("--save", type=Path, help="write the embeddings and times to this .npz file")
    args = parser.parse_args()
    if args.runs < 1:
        parser.error("--runs must be at least 1")
    if not args.sentences.is_file():
        parser.error(f"{args.sentences} is not a file")
    sentences = [line for line in args.sentences.read_text(encoding="utf-8").splitlines() if line.strip()]
    if not sentences:
        parser.error(f"{args.sentences} has no sentences")

    folder = model_folder(args.model)
    config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
    weights = {name: jnp.asarray(value) for name, value in load_file(folder / "model.safetensors").items()}
    ids, mask = tokenize(folder, sentences)
    settings = config["num_hidden_layers"], config["num_attention_heads"], config["layer_norm_eps"]

    embeddings = np.asarray(embed(weights, ids, mask, *settings))  # this run also compiles
    seconds = []
    for _ in range(args.runs):
        start = time.perf_counter()
        embed(weights, ids, mask, *settings).block_until_ready()
        seconds.append(time.perf_counter() - start)

    if args.save:
        np.savez(args.save, embeddings=embeddings, seconds=seconds)
    if len(sentences) > 1:
        similarity = embeddings @ embeddings.T
        np.fill_diagonal(similarity, -np.inf)
        for sentence, row in zip(sentences, similarity, strict=True):
            print(f"{sentence}\n    {row.max():.2f}  {sentences[row.argmax()]}")
    print(f"\n{len(sentences)} sentences of up to {ids.shape[1]} tokens in {statistics.median(seconds) * 1e3:.1f} ms")


if __name__ == "__main__":
    main()
