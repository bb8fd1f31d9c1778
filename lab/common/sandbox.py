"""One scenario's world: its variables, and a scratch copy of the environment if it needs one."""

import os
import shutil
import subprocess
from pathlib import Path


class Unavailable(Exception):
    """This machine lacks something that the scenario needs."""


class Sandbox:
    """The copy is made of hard links, so a file in it is replaced and never written through."""

    def __init__(self, root: Path, environment: Path):
        self.root = root
        self.prefix = environment
        self.variables = dict(os.environ)
        self.journal = [str(environment)]
        self.discard()
        root.mkdir(parents=True)

    @property
    def python(self) -> Path:
        return self.prefix / "bin" / "python"

    def discard(self) -> None:
        shutil.rmtree(self.root, ignore_errors=True)

    def set(self, **variables) -> None:
        """Sets variables; None unsets one."""
        for name, value in variables.items():
            self.journal.append(f"set {name}={value}")
            if value is None:
                self.variables.pop(name, None)
            else:
                self.variables[name] = str(value)

    def put_first(self, folder: Path, variable: str = "LD_LIBRARY_PATH") -> None:
        rest = self.variables.get(variable)
        self.set(**{variable: f"{folder}:{rest}" if rest else folder})

    def folder(self, name: str, files=()) -> Path:
        """Makes a folder outside the environment, holding `files` (and their links) as they are."""
        folder = self.root / name
        folder.mkdir(parents=True, exist_ok=True)
        for file in files:
            self.place(file, folder / file.name)
        return folder

    def find(self, pattern: str) -> list[Path]:
        """The files of the environment that match, in the scratch copy, which this call makes."""
        copy = self.root / "env"
        if self.prefix != copy:
            subprocess.run(["cp", "-al", self.prefix, copy], check=True, capture_output=True)
            for name in ("PATH", "VIRTUAL_ENV", "CONDA_PREFIX"):
                if name in self.variables:
                    self.set(**{name: self.variables[name].replace(str(self.prefix), str(copy))})
            self.prefix = copy
        found = sorted(copy.glob(pattern))
        if not found:
            raise Unavailable(f"the environment has no {pattern}")
        return found

    def real_file(self, pattern: str) -> Path:
        return self.find(pattern)[0].resolve()

    def remove(self, *paths: Path) -> None:
        for path in paths:
            if not path.parent.resolve().is_relative_to(self.root):
                raise ValueError(f"{path} is outside the scratch folder")
            self.journal.append(f"remove {path}")
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
            else:
                path.unlink(missing_ok=True)

    def write(self, path: Path, content: bytes) -> None:
        self.remove(path)
        self.journal.append(f"write {len(content)} bytes")
        path.write_bytes(content)

    def truncate(self, path: Path, size: int) -> None:
        with path.open("rb") as file:
            self.write(path, file.read(size))

    def link(self, path: Path, target) -> None:
        self.remove(path)
        self.journal.append(f"link to {target}")
        path.symlink_to(target)

    def place(self, source: Path, path: Path) -> None:
        """Puts `source` at `path`. A link stays a link."""
        self.remove(path)
        self.journal.append(f"place {source}")
        try:
            os.link(source, path, follow_symlinks=False)
        except OSError:
            shutil.copy2(source, path, follow_symlinks=False)

    def move(self, pattern: str, name: str) -> Path:
        """Moves files out of the environment into a new folder."""
        files = self.find(pattern)
        folder = self.folder(name, files)
        self.remove(*files)
        return folder
