"""Builds the stand-in driver, and installs it in a sandbox."""

import hashlib
import subprocess
from pathlib import Path

from lab.common.sandbox import Sandbox

SOURCE = Path(__file__).with_name("libcuda.c")
CUDA_OF_DRIVER = {"575.57.08": 12090, "470.256.02": 11040}
DEFAULT = "575.57.08"


def built(work: Path) -> Path:
    """The file is named after its source, so an edit also retires the cached truth."""
    return work / f"standin-{hashlib.sha256(SOURCE.read_bytes()).hexdigest()[:12]}.so"


def build(work: Path) -> None:
    if not built(work).exists():
        flags = ["-shared", "-fPIC", "-O1", "-Wall", "-Werror", "-Wl,-soname,libcuda.so.1"]
        subprocess.run(["cc", *flags, "-o", built(work), SOURCE], check=True)


def install(box: Sandbox, work: Path, version: str = DEFAULT) -> Path:
    """Fills the sandbox's `driver` folder, replacing any driver that is in it."""
    box.remove(box.root / "driver")
    folder = box.folder("driver")
    box.place(built(work), folder / f"libcuda.so.{version}")
    box.link(folder / "libcuda.so.1", f"libcuda.so.{version}")
    box.set(STANDIN_CUDA_VERSION=CUDA_OF_DRIVER[version])
    return folder
