"""Runs in the venv: `torch_figures.py BYTES SIZE` prints torch's figures under verify's names."""

import json
import sys

import torch


def seconds(work, times):
    """The best of five batches, by the GPU's own clock."""
    best = float("inf")
    for _ in range(5):
        start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        work()
        start.record()
        for _ in range(times):
            work()
        end.record()
        end.synchronize()
        best = min(best, start.elapsed_time(end) / 1000 / times)
    return best


def main(size_in_bytes, size):
    host = torch.randint(0, 255, (size_in_bytes,), dtype=torch.uint8).pin_memory()
    first, second = host.cuda(), host.cuda()
    left, right, result = (torch.randn(size, size, device="cuda") for _ in range(3))
    torch.backends.cuda.matmul.allow_tf32 = False
    giga = size_in_bytes / 1e9
    figures = {
        "hostToDeviceGBps": giga / seconds(lambda: first.copy_(host, non_blocking=True), 5),
        "deviceToHostGBps": giga / seconds(lambda: host.copy_(first, non_blocking=True), 5),
        "onDeviceGBps": giga / seconds(lambda: second.copy_(first), 100),
        "gflops": 2 * size**3 / 1e9 / seconds(lambda: torch.mm(left, right, out=result), 5),
    }
    print(json.dumps(figures))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
