"""Ways to break a venv, or to put the machine's own libraries in its way."""

import csv
import os
from pathlib import Path

from lab.common.sandbox import Sandbox
from lab.common.scenario import Change, copies_first, stub_first
from lab.gpu import machine

SITE = "lib/python3*/site-packages"


def wheel_file(name: str) -> str:
    return f"{SITE}/nvidia/*/lib/{name}"


def uninstalled(*distributions: str) -> Change:
    """Does what `pip uninstall` does: removes the files in RECORD, then the emptied folders."""

    def change(box: Sandbox) -> None:
        for distribution in distributions:
            for info in box.find(f"{SITE}/{distribution}-*.dist-info"):
                with (info / "RECORD").open(newline="") as record:
                    files = [info.parent / row[0] for row in csv.reader(record) if row]
                box.remove(*files, info)
                for folder in sorted({file.parent for file in files}, reverse=True):
                    _prune(box, folder, info.parent)

    return change


def _prune(box: Sandbox, folder: Path, site: Path) -> None:
    while folder != site and folder.is_dir() and set(os.listdir(folder)) <= {"__pycache__"}:
        box.remove(folder)
        folder = folder.parent


def toolkit_folder_first(name: str) -> Change:
    return lambda box: box.put_first(machine.in_toolkit(name))


def toolkit_stub_first(box: Sandbox) -> None:
    stub_first(machine.in_toolkit("lib64/stubs/libcuda.so"))(box)


def toolkit_stub_preloaded(box: Sandbox) -> None:
    box.set(LD_PRELOAD=machine.in_toolkit("lib64/stubs/libcuda.so"))


def system_folder_first(box: Sandbox) -> None:
    box.put_first(machine.system_cudnn().parent)


def system_files_first(pattern: str) -> Change:
    return lambda box: copies_first(machine.system_cudnn().parent, pattern)(box)


def system_cudnn_preloaded(box: Sandbox) -> None:
    box.set(LD_PRELOAD=machine.system_cudnn())


def needs_system(soname: str) -> Change:
    """For a scenario whose outcome depends on the system's copy taking over."""
    return lambda box: machine.system_library(soname)


def visible(template: str) -> Change:
    """`{count}` is the first index that does not exist; `{uuid}` is that of the first GPU."""

    def change(box: Sandbox) -> None:
        uuids = machine.gpu_uuids()
        box.set(CUDA_VISIBLE_DEVICES=template.format(count=len(uuids), uuid=uuids[0]))

    return change


def no_nvcc(box: Sandbox) -> None:
    path = [each for each in os.get_exec_path(box.variables) if not Path(each, "nvcc").exists()]
    box.set(PATH=":".join(path), CUDA_HOME=None, CUDA_PATH=None)
