"""Times `check --all-envs` against a single `check`, on generated environments of 400 packages.

python3 lab/many_envs.py [COMMAND...]
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

LIBRARIES = {"cublas": "libcublas.so.12", "cudnn": "libcudnn.so.9", "cufft": "libcufft.so.11"}


def library(path, *options):
    command = ["gcc", "-shared", "-xc", "/dev/null", "-xnone", "-Wl,--no-as-needed", *options]
    path.parent.mkdir(parents=True, exist_ok=True)
    subprocess.run([*command, f"-Wl,-soname,{path.name}", "-o", path], check=True)
    return path


def template(prefix):
    """A venv with the layout of PyTorch's CUDA wheel."""
    python = Path(sys.executable).resolve()
    site = prefix / f"lib/python3.{sys.version_info.minor}/site-packages"
    needed = [library(site / f"nvidia/{key}/lib/{name}") for key, name in LIBRARIES.items()]
    rpath = ":".join(f"$ORIGIN/../../nvidia/{key}/lib" for key in LIBRARIES)
    for name in ("lib/libtorch_global_deps.so", "lib/libtorch_cuda.so"):
        library(site / "torch" / name, *needed, f"-Wl,-rpath,{rpath}")
    library(site / "torch/_C.cpython.so")
    (site / "torch/version.py").write_text("__version__ = '2.5.1+cu124'\ncuda = '12.4'\n")
    for name in ["torch-2.5.1+cu124", *(f"package{i}-1.0" for i in range(399))]:
        (site / f"{name}.dist-info").touch()
        (site / name.split("-")[0]).touch()
    (prefix / "bin").mkdir()
    (prefix / "bin/python").symlink_to(python)
    config = f"home = {python.parent}\ninclude-system-site-packages = false\n"
    (prefix / "pyvenv.cfg").write_text(config)


def measure(command, home):
    """One run's wall and processor time, its rows, and whether a probe ran out of time."""
    variables = {"HOME": str(home), "PATH": f"{home}/envs/0/bin:{os.environ['PATH']}"}
    command = [*command, "--timeout", "120"]
    start = os.times()
    out = subprocess.run(command, env=variables, capture_output=True, text=True, check=False).stdout
    end = os.times()
    wall = end.elapsed - start.elapsed
    cpu = end.children_user + end.children_system - start.children_user - start.children_system
    rows = sum("torch 2.5.1" in line and "venv" in line for line in out.splitlines())
    late = ", CUT SHORT" if "no answer within" in out else ""
    return f"{wall:.2f} s, {cpu:.2f} s of processor, {rows} rows{late}"


def main(command):
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        template(home / "envs/0")
        made = 1
        for count in (50, 500):
            for i in range(made, count):
                subprocess.run(["cp", "-al", home / "envs/0", home / f"envs/{i}"], check=True)
            made = count
            print("one:", measure([*command, "check"], home))
            print(f"{count}:", measure([*command, "check", "--all-envs"], home), flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or [str(Path("gpudoctor").resolve())])
