"""Pipes each framework's own output to `explain`, inside its scenario."""

import json
import shlex
import tempfile
from collections.abc import Iterator

from lab.common import process
from lab.common.trial import DoctorFailed, Trial


def explain(trial: Trial) -> Iterator[str]:
    """A failing run must get the cause that `check` gives."""
    causes = [each["id"] for each in trial.findings("error")]
    for name in trial.failing if causes else []:
        findings = _explained(trial, name)
        said = findings[0]["id"] if findings else "nothing"
        if said != causes[0]:
            yield f"check gives {causes[0]}, but explain makes {said} of {name}'s output"


def _explained(trial: Trial, name: str) -> list[dict]:
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as log:
        log.write(trial.truth[name].output)
        log.flush()
        doctor = [*trial.command, "explain", "-", "--json", "--no-redact"]
        doctor += ["--python", trial.box.prefix]
        pipe = f"/bin/cat {shlex.quote(log.name)} | {shlex.join(map(str, doctor))}"
        result = process.run(["/bin/sh", "-c", pipe], trial.box.variables, trial.timeout)
    if result.status != 0:
        raise DoctorFailed(f"`explain` failed ({result.ending}: {result.stderr.strip()[:300]})")
    trial.files[f"explain-{name}.json"] = result.stdout
    return json.loads(result.stdout)["findings"]
