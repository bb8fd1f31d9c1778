"""Ways to break a conda environment. Patterns are file names in its lib folder."""

import subprocess
from pathlib import Path

from lab.common.sandbox import Sandbox
from lab.common.scenario import Change

LFS_POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:" + b"0" * 64 + b"\n"


def uninstalled(*patterns: str) -> Change:
    """Removes the links in lib, and the files under targets that they lead to."""

    def change(box: Sandbox) -> None:
        for pattern in patterns:
            box.remove(*box.find(f"lib/{pattern}"), *box.prefix.glob(f"targets/*/lib/{pattern}"))

    return change


def dangling(name: str) -> Change:
    return lambda box: box.remove(box.real_file(f"lib/{name}"))


def replaced(pattern: str, donor: Path) -> Change:
    def change(box: Sandbox) -> None:
        uninstalled(pattern)(box)
        for file in sorted(donor.glob(pattern)):
            box.place(
                file.resolve() if _leaves_folder(file) else file, box.prefix / "lib" / file.name
            )

    return change


def cudnn_named_as_in_wheels(box: Sandbox) -> None:
    """cuDNN 9 opens its parts by their full version first, a name that only the wheels lack."""
    for link in box.find("lib/libcudnn_*.so.9"):
        file = link.resolve()
        box.place(file, link)
        box.remove(file)


def linked(name: str, target: Path) -> Change:
    def change(box: Sandbox) -> None:
        link = box.find(f"lib/{name}")[0]
        uninstalled(f"{name}*")(box)
        box.link(link, target)

    return change


def moved_under_cuda_home(pattern: str) -> Change:
    return lambda box: box.set(CUDA_HOME=box.move(f"lib/{pattern}", "cuda/lib64").parent)


def moved_onto_path(pattern: str) -> Change:
    return lambda box: box.put_first(box.move(f"lib/{pattern}", "moved"))


def text_file_first(name: str) -> Change:
    def change(box: Sandbox) -> None:
        folder = box.folder("text")
        box.write(folder / name, LFS_POINTER)
        box.put_first(folder)

    return change


def foreign_copy_first(name: str) -> Change:
    """A 32-bit library of that name, which the loader passes over."""

    def change(box: Sandbox) -> None:
        folder = box.folder("lib32")
        flags = ["-m32", "-shared", "-nostdlib", f"-Wl,-soname,{name}"]
        command = ["cc", *flags, "-x", "c", "/dev/null", "-o", folder / name]
        subprocess.run(command, check=True, capture_output=True)
        box.journal.append(f"32-bit {name}")
        box.put_first(folder)

    return change


def _leaves_folder(file: Path) -> bool:
    return file.resolve().parent != file.parent.resolve()
