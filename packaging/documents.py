"""Fills `share`: the man page, shell completions, the manual and the licences."""

import re
import shutil
import subprocess
import zipfile
from pathlib import Path

from bench.sample import PROJECT, TEST_CLASSPATH

# By the start of the Maven artifact's name. A library that is not here stops the build.
LICENCES = {
    "picocli": ("Apache-2.0", "https://github.com/remkop/picocli"),
    "jackson": ("Apache-2.0", "https://github.com/FasterXML/jackson"),
    "snakeyaml": ("Apache-2.0", "https://bitbucket.org/snakeyaml/snakeyaml"),
    "jspecify": ("Apache-2.0", "https://github.com/jspecify/jspecify"),
    "jna": ("Apache-2.0", "https://github.com/java-native-access/jna"),
    "juniversalchardet": ("MPL-1.1", "https://github.com/albfernandez/juniversalchardet"),
    "oshi": ("MIT", "https://github.com/oshi/oshi"),
    "slf4j": ("MIT", "https://github.com/qos-ch/slf4j"),
}
NOTICE = re.compile(r"(META-INF/)?[^/]*(LICENSE|NOTICE)[^/]*(?<!\.class)")


def write(share: Path, jars: list[Path]) -> None:
    manuals = ["java", "-cp", TEST_CLASSPATH, "dev.gpudoctor.cli.Manuals", share]
    subprocess.run(manuals, check=True)
    doc = share / "doc/gpudoctor"
    shutil.copytree(PROJECT / "docs", doc / "docs")
    for file in [PROJECT / "LICENSE", *PROJECT.glob("*.md")]:
        shutil.copy(file, doc)
    (doc / "THIRD-PARTY.txt").write_text(third_party(jars), encoding="utf-8")


def third_party(jars: list[Path]) -> str:
    index = [
        "gpudoctor includes these programs. Their source is at the addresses given.",
        "They are unchanged, except that picocli's classes may have a newer class-file format,",
        "and that the manifest of java.exe selects UTF-8.\n",
        "OpenJDK: GPL-2.0 with the Classpath Exception, https://github.com/openjdk",
        "  Its notices are in lib/gpudoctor/runtime/legal.",
    ]
    users: dict[str, list[str]] = {}
    for jar in sorted(jars, key=lambda jar: jar.name):
        if (family := jar.stem.split("-")[0]) not in LICENCES:
            raise SystemExit(f"add the licence of {jar.name} to {__file__}")
        licence, source = LICENCES[family]
        index.append(f"{jar.stem}: {licence}, {source}")
        for text in notices(jar, family, licence):
            users.setdefault(text, []).append(jar.stem)
    texts = [f"\n==== {', '.join(names)} ====\n\n{text}" for text, names in users.items()]
    return "\n".join(index + texts)


def notices(jar: Path, family: str, licence: str) -> list[str]:
    with zipfile.ZipFile(jar) as archive:
        own = [archive.read(name) for name in archive.namelist() if NOTICE.fullmatch(name)]
    if own:
        return [text.decode(errors="replace") for text in own]
    if family == "oshi":
        terms = (PROJECT / "LICENSE").read_text()
        return [re.sub("Copyright .*", "Copyright (c) The OSHI Project Contributors", terms)]
    return [Path("/usr/share/common-licenses", licence).read_text()]
