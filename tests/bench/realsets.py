"""Makes the benchmark's real sets from what a Python installation holds. See docs/performance.md.

sentences.npy  all-MiniLM-L6-v2 embeddings of the distinct lines of the installed Python files
patches.npy    8 x 8 colour patches of scikit-learn's and scikit-image's photographs, as bytes
"""

import argparse
import sysconfig
from pathlib import Path

import numpy as np
from workloads import Array

PACKAGES = Path(sysconfig.get_paths()["purelib"])


def some(count: int, of: int) -> Array:
    return np.random.default_rng(1).permutation(of)[:count]


def sentences(count: int, model_name: str) -> Array:
    import torch
    from transformers import AutoModel, AutoTokenizer

    distinct = {
        line: None
        for file in sorted(PACKAGES.rglob("*.py"))
        for line in map(str.strip, file.read_text(errors="ignore").splitlines())
        if 40 < len(line) < 200 and line.count(" ") > 4
    }
    lines = list(distinct)
    chosen = [lines[index] for index in some(count, len(lines))]
    device, precision = ("cuda", torch.half) if torch.cuda.is_available() else ("cpu", torch.float)
    model = AutoModel.from_pretrained(model_name).to(device, precision)
    tokenizer = AutoTokenizer.from_pretrained(model_name).backend_tokenizer
    tokenizer.enable_truncation(40)
    tokenizer.enable_padding(length=40)
    step = 16384 if device == "cuda" else 256
    vectors = []
    with torch.inference_mode():
        for first in range(0, len(chosen), step):
            encoded = tokenizer.encode_batch_fast(chosen[first : first + step])
            tokens = torch.from_numpy(np.array([line.ids for line in encoded])).to(device)
            present = tokens != 0
            states = model(tokens, attention_mask=present).last_hidden_state.float()
            vectors.append(torch.nn.functional.normalize((states * present[..., None]).sum(1)))
    return torch.cat(vectors).cpu().numpy()


def patches(count: int) -> Array:
    from PIL import Image

    windows = []
    for folder in PACKAGES / "skimage/data", PACKAGES / "sklearn/datasets/images":
        for file in sorted([*folder.glob("*.png"), *folder.glob("*.jpg")]):
            with Image.open(file) as image:
                if image.mode == "RGB" and min(image.size) > 250:
                    view = np.lib.stride_tricks.sliding_window_view(np.asarray(image), (8, 8, 3))
                    windows.append(view.reshape(-1, 192))
    rows = np.concatenate(windows)
    return rows[some(count, len(rows))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sentences", type=int, default=1_000_000, help="the most rows, or 0")
    parser.add_argument("--patches", type=int, default=2_000_000, help="the most rows, or 0")
    parser.add_argument("--model", default="sentence-transformers/all-MiniLM-L6-v2")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    if options.patches:
        np.save(options.folder / "patches.npy", patches(options.patches))
    if options.sentences:
        np.save(options.folder / "sentences.npy", sentences(options.sentences, options.model))


if __name__ == "__main__":
    main()
