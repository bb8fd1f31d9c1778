"""Asks the real driver what generated values of CUDA_VISIBLE_DEVICES show.

    python3 lab/gpu/masks.py SEED COUNT > masks.jsonl

DeviceMaskTest replays the output. The first GPU's UUID is written as STAND_IN.
"""

import json
import os
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

STAND_IN = "1a2b3c4d-5e6f-7081-92a3-b4c5d6e7f809"
ASK = (
    "import ctypes, os; cuda = ctypes.CDLL('libcuda.so.1'); n = ctypes.c_int(0);"
    "code = cuda.cuInit(0); cuda.cuDeviceGetCount(ctypes.byref(n));"
    "print(code, n.value, flush=True); os._exit(0)"
)
NUMBERS = ["0"] * 8 + ["1", "2", "7", "-1", "00", "+0", "-0", "0x0", "0.5", "0gpu", "4294967296"]
WORDS = ["", " ", "all", "none", "NoDevFiles", "cuda:0", '"0"', "[0]", "0;1", "0 1", "0-3"]


def entry(rng):
    """An entry as a function of the UUID, so that it can be spelt with either."""
    kind = rng.random()
    before, after = (rng.choice(["", "", "", "", "", " "]) for _ in range(2))
    if kind < 0.6:
        word = rng.choice(NUMBERS if kind < 0.45 else WORDS)
        return lambda uuid: before + word + after
    head = rng.choice(["GPU-"] * 8 + ["gpu-", "MIG-", ""])
    length = rng.choice([0, 1, 2, 4, 8, 9, 13, 35, 36, 36, 36]) if head else 0
    tail = rng.choice([""] * 6 + ["z", "/0"])
    change = rng.choice([str] * 6 + [str.upper, lambda text: text.replace("-", "")])
    return lambda uuid: before + head + change(uuid[:length]) + tail + after


def ask(mask):
    variables = dict(os.environ, CUDA_VISIBLE_DEVICES=mask)
    reply = subprocess.check_output([sys.executable, "-S", "-c", ASK], env=variables, text=True)
    return [int(word) for word in reply.split()]


def main(seed, count):
    query = ["nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader"]
    (uuid,) = subprocess.check_output(query, text=True).split()
    rng = random.Random(seed)
    masks = {}
    while len(masks) < count:
        entries = [entry(rng) for _ in range(rng.choice([1, 1, 2, 2, 3]))]
        masks[",".join(e(STAND_IN) for e in entries)] = ",".join(e(uuid[4:]) for e in entries)
    with ThreadPoolExecutor(8) as pool:
        for mask, (code, seen) in zip(masks, pool.map(ask, masks.values()), strict=True):
            print(json.dumps({"mask": mask, "result": code, "gpus": seen}), flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]))
