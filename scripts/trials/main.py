"""Tries to wear benchrun out, and prints the counts. Exits with 1 if a trial fails."""

import argparse
import random
import signal
import sys
from functools import partial
from pathlib import Path
from typing import Callable

from trials.command_kills import SUBJECTS, stop_at_random
from trials.host import TrialFailed, require
from trials.kills import kill_at_random
from trials.leaks import KEPT_PER_FORK, Census, count_leaks, relay_output


def kills(options: argparse.Namespace) -> None:
    print(f"SIGKILL at {options.kills} random moments, with --seed {options.seed}", flush=True)
    counts = kill_at_random(options.build, options.kills, options.seed)
    for outcome, count in sorted(counts.items()):
        print(f"  {count:5} {outcome}")
    for save in ("periodic save", "final save"):
        require(counts[f"hit a {save}"] > 0, f"no kill hit a {save}, so the trial shows nothing about it")
    print("  No file was broken, and no process or temporary file stayed.")


def command_kills(subject: str, options: argparse.Namespace) -> None:
    print(f"{subject}: SIGKILL, SIGINT or SIGTERM at {options.signals} moments, with --seed {options.seed}", flush=True)
    for outcome, count in sorted(stop_at_random(options.build, subject, options.signals, options.seed).items()):
        print(f"  {count:5} {outcome}")
    print("  Nothing was damaged or left, and each next call gave the right answer.")


def leaks(kind: str, options: argparse.Namespace) -> None:
    print(f"{options.forks} forks ({kind}): after a tenth of them, and in the last", flush=True)
    for name, early, late in zip(Census._fields, *count_leaks(options.build, kind, options.forks)):
        print(f"  {name.replace('_', ' '):16} {early:6} {late:6}")


def output(options: argparse.Namespace) -> None:
    print(f"A benchmark that prints {options.mebibytes} MiB", flush=True)
    print(f"  All of it arrived, and the host's memory peaked at {relay_output(options.build, options.mebibytes)} KiB.")


TRIALS: dict[str, Callable[[argparse.Namespace], None]] = {
    "kills": kills,
    **{f"{subject}-kills": partial(command_kills, subject) for subject in SUBJECTS},
    **{f"{kind}-leaks": partial(leaks, kind) for kind in KEPT_PER_FORK},
    "output": output,
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/stress", description=__doc__)
    parser.add_argument("trials", nargs="*", metavar="TRIAL", help=f"any of: {', '.join(TRIALS)} (default: all)")
    parser.add_argument("--build", type=lambda text: Path(text).resolve(), required=True, help=argparse.SUPPRESS)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--signals", type=int, default=48, help="for each of gate, bisect and exec")
    parser.add_argument("--seed", type=int, default=random.randrange(1 << 32), help="for the moments of the kills")
    parser.add_argument("--forks", type=int, default=10_000)
    parser.add_argument("--mebibytes", type=int, default=1024)
    options = parser.parse_args()
    if unknown := [name for name in options.trials if name not in TRIALS]:
        parser.error(f"unknown trial {unknown[0]}")
    if options.forks < 20:
        parser.error("--forks must be at least 20")

    # The hosts have sessions of their own, so it is for us to end them.
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    status = 0
    for name in options.trials or TRIALS:
        try:
            TRIALS[name](options)
        except TrialFailed as failure:
            print(f"  FAILED: {failure}")
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
