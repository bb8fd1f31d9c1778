"""The guards that keep scenarios and fixes out of the original environment."""

import tempfile
import unittest
from pathlib import Path

from lab.common import fixes
from lab.common.sandbox import Sandbox


class GuardTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.top = Path(folder.name).resolve()
        self.original = self.top / "env" / "libx.so"
        self.original.parent.mkdir()
        self.original.write_text("original")
        self.box = Sandbox(self.top / "scratch", self.original.parent)
        self.copy = self.box.find("libx.so")[0]

    def test_a_change_leaves_the_original_alone(self):
        self.box.truncate(self.copy, 2)
        self.assertEqual(("or", "original"), (self.copy.read_text(), self.original.read_text()))
        self.assertRaises(ValueError, self.box.remove, self.original)

    def test_a_copying_fix_leaves_the_original_alone(self):
        (self.top / "good").write_text("good")
        fixes.apply([f"cp {self.top}/good {self.copy}"], self.box)
        self.assertEqual(("good", "original"), (self.copy.read_text(), self.original.read_text()))

    def test_a_fix_changes_the_variables(self):
        self.box.set(A="old", B="gone")
        fixes.apply(['export A="/a b${A:+:$A}"', "sudo reboot", "unset B"], self.box)
        self.assertEqual("/a b:old", self.box.variables["A"])
        self.assertNotIn("B", self.box.variables)

    def test_only_confined_commands_are_run(self):
        (self.box.root / "out").symlink_to(self.original.parent)
        self.assertTrue(fixes.is_confined(f"ln -sfn libx.so.1 {self.copy}", self.box.root))
        for command in [
            f"sudo rm {self.copy}",
            "pip install torch",
            f"rm {self.original}",
            f"rm {self.box.root}/out/libx.so",
            f"rm {self.box.root}/../env/libx.so",
            f"mv {self.original} {self.copy}",
            f"cp -t {self.top} {self.copy}",
            f"export A=1 > {self.copy}",
            f"export A=1\nrm {self.original}",
            "export A=$(reboot)",
        ]:
            with self.subTest(command):
                self.assertFalse(fixes.is_confined(command, self.box.root))
