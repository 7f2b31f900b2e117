"""Signals to gate, bisect and exec at random moments: nothing is damaged or left, and the next call is right."""

import json
import os
import random
import signal
import tempfile
import time
from collections import Counter
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import Any, Optional

from trials.host import Host, TrialFailed, Word, comes_true, require, started
from trials.repository import LAST_COST, Repository

OLD = b"older results"
# Each signal, and whether it goes to the whole process group.
SIGNALS = [(signal.SIGKILL, False), (signal.SIGINT, True), (signal.SIGKILL, True), (signal.SIGTERM, False)]
FEW_PAIRS = ("--min-pairs", "3", "--budget", "1ms", "--no-explain")


class Subject:
    """A command to stop, and what its answer must be."""

    status = 0

    def __init__(self, build: Path, folder: Path) -> None:
        self.build = build
        self.stalled = folder / "stalled"
        self.arguments: tuple[Word, ...] = ()
        self.variables: dict[str, str] = {}

    def start(self, stalls: bool = False) -> AbstractContextManager[Host]:
        self.stalled.unlink(missing_ok=True)
        return started(
            self.build,
            *self.arguments,
            *("-rff", "results.json"),
            prepare=lambda folder: (folder / "results.json").write_bytes(OLD),
            variables={**self.variables, "STALL": str(self.stalled) if stalls else ""},
        )

    def change(self, number: int) -> None:
        """Gives the next call something to build."""

    def judge(self, document: Any) -> None:
        raise NotImplementedError


class Exec(Subject):
    def __init__(self, build: Path, folder: Path) -> None:
        super().__init__(build, folder)
        script = folder / "command.sh"
        script.write_text('setsid sleep 600 &\n[ -z "$STALL" ] || { : >"$STALL"; sleep 600; }\n')
        self.arguments = ("exec", f"sh {script}", "true", "-i", "10", "--prepare", "true")

    def judge(self, document: Any) -> None:
        scores = [entry["primaryMetric"]["score"] for entry in document]
        require(len(scores) == 2 and all(score > 0 for score in scores), f"exec gave {scores}")


class OnRepository(Subject):
    status = 3

    def __init__(self, build: Path, folder: Path, tool: str) -> None:
        super().__init__(build, folder)
        self.repository = Repository(folder, tool)
        self.variables = self.repository.variables
        self.untouched = self.repository.snapshot()

    def judge(self, document: Any) -> None:
        require(self.repository.snapshot() == self.untouched, "the repository was touched")


class Gate(OnRepository):
    def __init__(self, build: Path, folder: Path, tool: str) -> None:
        super().__init__(build, folder, tool)
        self.arguments = ("gate", "--project", self.repository.path, "--against", "HEAD", *FEW_PAIRS)
        self.cost = 0

    def change(self, number: int) -> None:
        self.cost = 2 * LAST_COST + number
        self.repository.set_cost(self.cost, "not committed")
        self.untouched = self.repository.snapshot()

    def judge(self, document: Any) -> None:
        super().judge(document)
        scores = [(round(row["baseScore"]), round(row["newScore"])) for row in document["comparisons"]]
        require(scores == [(LAST_COST, self.cost)], f"gate measured {scores}, not {LAST_COST} and {self.cost}")


class Bisect(OnRepository):
    def __init__(self, build: Path, folder: Path, tool: str) -> None:
        super().__init__(build, folder, tool)
        whole = f"{self.repository.commits[0]}..HEAD"
        self.arguments = ("bisect", whole, "--project", self.repository.path, *FEW_PAIRS)

    def judge(self, document: Any) -> None:
        super().judge(document)
        found = [(culprit["commit"], round(culprit["change"], 3)) for culprit in document["culprits"]]
        require(found == [(self.repository.culprit, 0.2)], f"bisect found {found}")


def subject_named(name: str, build: Path, folder: Path) -> Subject:
    command, _, tool = name.partition("-")
    return Exec(build, folder) if command == "exec" else {"gate": Gate, "bisect": Bisect}[command](build, folder, tool)


SUBJECTS = ("gate-make", "gate-cmake", "bisect-make", "exec")


def require_nothing_left(host: Host) -> None:
    def left() -> list[str]:
        # A compiler that is ended may leave a temporary file of its own.
        return [name for name in host.leftovers() if name.startswith(("process", "benchrun"))]

    require(comes_true(lambda: not left()), f"it left {left()}")


def saved_document(host: Host) -> Any:
    contents = (host.folder / "results.json").read_bytes()
    try:
        return None if contents == OLD else json.loads(contents)
    except ValueError as error:
        raise TrialFailed(f"results.json is broken, at {len(contents)} bytes: {error}") from error


def run_whole(subject: Subject) -> float:
    """Returns its seconds."""
    with subject.start() as host:
        start = time.monotonic()
        log = host.log.read()
        status = host.process.wait()
        seconds = time.monotonic() - start
        require(status == subject.status, f"an undisturbed call exited with {status}: {log[-600:]!r}")
        require_nothing_left(host)
        subject.judge(saved_document(host))
        return seconds


def stop_once(subject: Subject, number: signal.Signals, whole_group: bool, delay: Optional[float]) -> str:
    """Without a delay, the signal comes while a build or a command is stalled."""
    with subject.start(stalls=delay is None) as host:
        if delay is None:
            comes_true(lambda: subject.stalled.exists() or host.process.poll() is not None)
            require(subject.stalled.exists(), "nothing stalled")
        time.sleep(delay or 0)
        # Nothing has reaped the host, so the number is still its own.
        with suppress(ProcessLookupError):
            (os.killpg if whole_group else os.kill)(host.process.pid, number)
        require(comes_true(lambda: host.process.poll() is not None), "it did not end")
        status = host.process.wait()
        require_nothing_left(host)
        require(status in (subject.status, -number, 128 + number), f"it exited with {status}: {host.log.read()[-600:]!r}")
        document = saved_document(host)
        if status == subject.status:
            subject.judge(document)
            return "came too late"
        return f"{number.name} {'in a stall' if delay is None else 'at any moment'}"


def stop_at_random(build: Path, name: str, kills: int, seed: int) -> Counter[str]:
    seen: Counter[str] = Counter()
    with tempfile.TemporaryDirectory(prefix="benchrun-trial-") as folder:
        subject = subject_named(name, build, Path(folder).resolve())
        subject.change(0)
        seconds = run_whole(subject)
        for kill in range(kills):
            chance = random.Random(f"{seed} {name} {kill}")
            number, whole_group = SIGNALS[kill % len(SIGNALS)]
            subject.change(1 + kill)
            try:
                seen[stop_once(subject, number, whole_group, chance.uniform(0, seconds) if kill % 3 else None)] += 1
                seconds = run_whole(subject)
            except TrialFailed as failure:
                raise TrialFailed(f"kill {kill} of {name}, with {number.name}: {failure}") from failure
    return seen
