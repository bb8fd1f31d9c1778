"""A generated faulty workstation, and a use of every command on it. Needs target/test-classes."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent
JAR = PROJECT / "target/gpudoctor.jar"
TEST_CLASSPATH = f"{JAR}{os.pathsep}{PROJECT / 'target/test-classes'}"
NOISE = "epoch 3 step 1200 loss=0.4312 lr=0.0003\n"
ERROR = "Could not load dynamic library 'libcudnn.so.8'; dlerror: libcudnn.so.8: cannot open"


@dataclass
class Sample:
    variables: dict[str, str]
    commands: dict[str, list[str]]
    reports: list[Path]  # The caller fills these with `check --json`, before it runs the commands.


def generate(root: Path, scale: int) -> Sample:
    main = "dev.gpudoctor.testing.SampleMachine"
    subprocess.run(["java", "-cp", TEST_CLASSPATH, main, root, str(scale)], check=True)
    driver, saved, log = root / "driver", root / "reports", root / "train.log"
    driver.mkdir()
    saved.mkdir()
    stand_in = PROJECT / "lab/frameworks/libcuda.c"
    flags = ["-shared", "-fPIC", "-Wl,-soname,libcuda.so.1"]
    subprocess.run(["cc", *flags, "-o", driver / "libcuda.so.1", stand_in], check=True)
    log.write_text(NOISE * 10_000 * scale + ERROR + " shared object file: No such file\n")

    home = root / "home/alice"
    folders = [driver, root / "usr/local/cuda-12.1/lib64", *sorted(root.glob("opt/apps/*"))]
    variables = {
        "HOME": str(home),
        "PATH": f"{home}/venv/bin:{root}/usr/bin:/usr/bin:/bin",
        "VIRTUAL_ENV": f"{home}/venv",
        "CUDA_HOME": f"{root}/usr/local/cuda-12.1",
        "LD_LIBRARY_PATH": ":".join(map(str, folders)),
    }
    reports = [saved / f"node{node}.json" for node in range(4 * scale)]
    whole = ("--version", "check", "check --json", "check --static", "check --all-envs")
    commands = {line: line.split() for line in (*whole, "libs", "gpus", "fix", "matrix")} | {
        "check --root": ["check", "--root", str(root), "--python", "/home/alice/venv"],
        "check --from": ["check", "--from", str(reports[0])],
        "use": ["use", "12.1", "--shell", "bash"],
        "compat": ["compat", "torch==2.5.1+cu124", "--gpu", "RTX 3090", "--driver", "470.256.02"],
        "plan": ["plan", "torch"],
        "explain": ["explain", str(log)],
        "diff": ["diff", str(saved)],
    }
    return Sample(variables, commands, reports)
