"""Gets ResNet-50's weights, runs the C++ example with each convolution algorithm and compares it with PyTorch.

Exits with 1 if the example fails or a logit differs by more than the tolerance.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
from importlib.resources import files
from pathlib import Path

import numpy as np
import timm
import torch
from huggingface_hub import hf_hub_download
from timm.data import ImageNetInfo

MODEL = "timm/resnet50.a1_in1k"
TOLERANCE = 1e-3


def prepare(folder: Path) -> tuple[Path, Path, Path]:
    """Puts the weights, the labels and a sample photograph in the folder, and returns their paths."""
    weights, labels, photo = folder / "model.safetensors", folder / "labels.txt", folder / "chelsea.png"
    folder.mkdir(parents=True, exist_ok=True)
    if not weights.exists():
        hf_hub_download(MODEL, weights.name, local_dir=folder)
    labels.write_text("".join(f"{label}\n" for label in ImageNetInfo().label_descriptions()), encoding="utf-8")
    shutil.copyfile(str(files("skimage.data") / photo.name), photo)
    return weights, labels, photo


def run_example(command: list[str | Path]) -> tuple[torch.Tensor, torch.Tensor]:
    """Returns the example's preprocessed pixels (NCHW) and its logits."""
    with tempfile.TemporaryDirectory() as scratch:
        paths = Path(scratch, "pixels"), Path(scratch, "logits")
        if status := subprocess.call([*command, "--pixels", paths[0], "--logits", paths[1]]):
            sys.exit(f"{command[0]} ended with status {status}")
        pixels, logits = (torch.from_numpy(np.fromfile(path, np.float32)) for path in paths)
    return pixels.reshape(1, 224, 224, 3).permute(0, 3, 1, 2), logits


@torch.inference_mode()
def pytorch_logits(weights: Path, pixels: torch.Tensor) -> torch.Tensor:
    """Runs in f64: that is more exact, and PyTorch's own oneDNN takes no part in it."""
    model = timm.create_model("resnet50", checkpoint_path=str(weights)).double().eval()
    logits: torch.Tensor = model(pixels.double())
    return logits[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the built resnet50 example")
    parser.add_argument("folder", type=Path, help="where to keep the weights, labels and sample photograph")
    parser.add_argument("--photo", type=Path, help="a JPEG or PNG file to use instead of the sample")
    arguments = parser.parse_args()
    if not arguments.program.is_file():
        parser.error(f"{arguments.program} is not a file; build the example first")

    weights, labels, sample = prepare(arguments.folder)
    command = [arguments.program.resolve(), weights, labels, arguments.photo or sample]
    differences = []
    for algorithm in "auto", "direct":
        print(f"--algorithm {algorithm}", flush=True)
        pixels, logits = run_example([*command, "--algorithm", algorithm])
        differences.append((logits - pytorch_logits(weights, pixels)).abs().max().item())
        print(f"Largest difference from PyTorch's logits: {differences[-1]:.1e}\n")
    if not all(difference <= TOLERANCE for difference in differences):
        sys.exit(f"The logits differ by more than {TOLERANCE}")


if __name__ == "__main__":
    main()
