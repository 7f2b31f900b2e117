"""SIGKILL at random moments: the result file is the old one or a whole new one, and nothing stays behind."""

import json
import os
import random
import signal
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from trials.host import Host, TrialFailed, comes_true, require, started, stress_plugin

AIMS = ("start", "any moment", "periodic save", "final save")
OLD = b"older results"
BEFORE, NAP, AFTER = ("Saves.1_before", [5000, 5000]), ("Saves.2_nap", [1]), ("Saves.3_after", [5000, 5000])
LAST_LOG_LINE = b"Saves.3_after (ss) fork 2/2"
# Runs that aim at a periodic save sleep for the five seconds until it is due, so several run at once.
SLEEPERS = 6


def start_run(build: Path, naps: bool) -> AbstractContextManager[Host]:
    chosen = "Saves" if naps else "before|after"
    arguments = (stress_plugin(build), chosen, "--order", "sequential", "-rff", "results.json")
    return started(build, *arguments, prepare=lambda folder: (folder / "results.json").write_bytes(OLD))


def is_saving(host: Host) -> bool:
    return any(Path(file).parent == host.folder and Path(file) != host.temporary for file in host.open_files())


def has_saved(host: Host) -> bool:
    return (host.folder / "results.json").stat().st_size != len(OLD)


def await_save(host: Host, after_line: bytes) -> None:
    host.await_line(after_line)
    require(comes_true(lambda: is_saving(host) or has_saved(host), pause=0.0002), "it did not save")


def judge_file(path: Path, naps: bool) -> str:
    contents = path.read_bytes()
    if contents == OLD:
        return "left the old file"
    try:
        forks = [(entry["benchmark"], len(fork)) for entry in json.loads(contents) for fork in entry["primaryMetric"]["rawData"]]
    except (ValueError, KeyError, TypeError) as error:
        raise TrialFailed(f"{path.name} is broken, at {len(contents)} bytes: {error}") from error
    planned = [(name, length) for name, lengths in ([BEFORE, NAP, AFTER] if naps else [BEFORE, AFTER]) for length in lengths]
    require(bool(forks) and forks == planned[: len(forks)], f"{path.name} holds {forks}")
    return "left a complete new file" if forks == planned else "left a valid file of the forks so far"


def time_a_run(build: Path) -> tuple[float, float]:
    """The seconds of a whole run and of its save, from which the moments are drawn."""
    with start_run(build, naps=False) as host:
        start = time.monotonic()
        await_save(host, LAST_LOG_LINE)
        saving = time.monotonic()
        comes_true(lambda: has_saved(host), pause=0.0002)
        saved = time.monotonic()
        host.finish(status=0)
        require("complete" in judge_file(host.folder / "results.json", naps=False), "an undisturbed run did not save")
        return saved - start, saved - saving


def kill_once(build: Path, aim: str, delay: float, whole_group: bool) -> list[str]:
    naps = aim == "periodic save"
    with start_run(build, naps) as host:
        if aim.endswith("save"):
            await_save(host, b"Saves.2_nap (ss) fork" if naps else LAST_LOG_LINE)
        time.sleep(delay)
        was_saving = aim.endswith("save") and is_saving(host)
        # Nothing has reaped the host, so the number is still its own.
        with suppress(ProcessLookupError):
            (os.killpg if whole_group else os.kill)(host.process.pid, signal.SIGKILL)
        host.require_cleared_up()
        require(host.process.returncode in (0, -signal.SIGKILL), f"it exited with {host.process.returncode}")

        seen = [judge_file(host.folder / "results.json", naps)]
        if host.process.returncode == 0:
            return ["came too late, and were repeated"]
        seen.append("killed")
        if was_saving:
            seen.append(f"hit a {aim}")
        if any(host.folder.glob(".benchrun-*")):
            seen.append("left a hidden draft")
        return seen


def kill_at_random(build: Path, kills: int, seed: int) -> Counter[str]:
    run_seconds, save_seconds = time_a_run(build)
    spans = dict(zip(AIMS, (run_seconds / 10, run_seconds, save_seconds, 1.2 * save_seconds)))

    def kill(number: int) -> list[str]:
        chance = random.Random(f"{seed} {number}")
        aim = AIMS[number % len(AIMS)]
        span = spans[aim]
        seen: list[str] = []
        try:
            while "killed" not in seen:
                seen += kill_once(build, aim, chance.uniform(0, span), whole_group=chance.random() < 0.5)
                span /= 2
        except TrialFailed as failure:
            raise TrialFailed(f"kill {number}, aimed at the {aim}: {failure}") from failure
        return seen

    sleepy = range(AIMS.index("periodic save"), kills, len(AIMS))
    with ThreadPoolExecutor(SLEEPERS) as pool:
        try:
            later = pool.map(kill, sleepy)
            outcomes = [kill(number) for number in range(kills) if number not in sleepy] + list(later)
        finally:
            pool.shutdown(cancel_futures=True)
    return Counter(word for seen in outcomes for word in seen)
