"""How long benchrun takes over many benchmarks, and whether it knows that in advance."""

import argparse
import json
import re
import subprocess
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable, Optional

import bench
import scaling
from bench import Word

SECONDS_IN = {"hr": 3600, "min": 60, "s": 1}

Estimates = list[tuple[float, float]]  # when each was printed, and the total that it gave


def estimate_text(seconds: float, estimates: Estimates) -> str:
    early = [total for when, total in estimates if when <= seconds / 10]
    return f"; estimate at a tenth {early[-1]:.1f} s, {early[-1] / seconds:.2f} of the truth" if early else ""


@dataclass
class Compared:
    seconds: float
    rows: list[Any]
    estimates: Estimates

    def __str__(self) -> str:
        planted = [row for row in self.rows if row["benchmark"].endswith(("number50", *(f"{n}50" for n in range(1, 10))))]
        found = sum(row["verdict"] == "slower" for row in planted)
        rest = Counter(row["verdict"] for row in self.rows if row not in planted)
        text = f"{self.seconds:.1f} s; {found} of {len(planted)} found; the rest {dict(rest)}"
        return text + estimate_text(self.seconds, self.estimates)


def sides() -> list[Path]:
    _, flags = bench.target_kind(False)
    return [bench.build("large_suite.cpp", f"large{side}.so", f"-DNEW={side}", *flags) for side in (0, 1)]


def timed(command: list[Word]) -> tuple[float, Estimates]:
    estimates = []
    start = time.perf_counter()
    with subprocess.Popen([str(word) for word in command], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as host:
        for line in host.stderr or []:
            if total := re.match(r"# Estimate: (?:at least )?(.*) in all", line):
                parts = re.findall(r"([\d.]+) (hr|min|s)", total[1])
                estimates.append((time.perf_counter() - start, sum(float(n) * SECONDS_IN[unit] for n, unit in parts)))
    return time.perf_counter() - start, estimates


def compare(count: int, *flags: Word, call_ms: int = 0, setup_ms: int = 0, runner: Path = bench.BENCHRUN) -> Compared:
    saved = bench.WORK / "large-comparison.json"
    saved.unlink(missing_ok=True)
    command: list[Word] = [runner, "compare", *sides(), *flags, "-rff", saved, "--", count, call_ms, setup_ms]
    seconds, estimates = timed(command)
    return Compared(seconds, json.loads(saved.read_text())["comparisons"], estimates)


def few_reached() -> Compared:
    flags = bench.target_kind(program=False)[1]
    both = [bench.build("few_reached.cpp", f"reached{side}.so", f"-DNEW={side}", "-g1", *flags) for side in (0, 1)]
    saved = bench.WORK / "reached.json"
    seconds, _ = timed([bench.BENCHRUN, "compare", "--affected", "--jobs", "auto", *both, "-rff", saved])
    return Compared(seconds, json.loads(saved.read_text())["comparisons"], [])


def plain_run(count: int, call_ms: int = 0, setup_ms: int = 0) -> str:
    seconds, estimates = timed([bench.BENCHRUN, sides()[0], "--", count, call_ms, setup_ms])
    return f"{seconds:.1f} s{estimate_text(seconds, estimates)}"


def hundred(release: Optional[Path]) -> str:
    ours = compare(100, "--jobs", 2)
    if release is None:
        return str(ours)
    theirs = compare(100, runner=release)
    return f"{ours}\n    the earlier release: {theirs}; ratio {ours.seconds / theirs.seconds:.2f}"


def tenfold() -> str:
    flags: list[Word] = ["--budget", "1us", "--min-pairs", 4, "--fail-on", "none", "-rff", scaling.saved("tenfold")]
    small, large = (scaling.cost("compare", *sides(), *flags, "--", count, 0, 0) for count in (100, 1000))
    return (
        f"time {large[0]:.1f} / {small[0]:.1f} s = {large[0] / small[0]:.1f}; "
        f"memory {large[1]:.1f} / {small[1]:.1f} MB = {large[1] / small[1]:.1f}"
    )


def main() -> None:
    lines: dict[str, Callable[[], object]] = {
        "thousand": lambda: compare(1000, "--total-budget", "5min", "--jobs", 2),
        "reached": few_reached,
        "tight": lambda: compare(500, "--total-budget", "1min"),
        "hundred": lambda: hundred(arguments.release),
        "slow-calls": lambda: compare(1, call_ms=2000),
        "slow-setup": lambda: compare(2, setup_ms=1000),
        "run-slow-calls": lambda: plain_run(1, call_ms=500),
        "run-slow-setup": lambda: plain_run(4, setup_ms=1000),
        "tenfold": tenfold,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lines", nargs="*", metavar="LINE", help=f"any of: {', '.join(lines)} (default: all)")
    parser.add_argument("--release", type=Path, help="an earlier benchrun, to run beside the line 'hundred'")
    arguments = parser.parse_args()
    for name in set(arguments.lines) - set(lines):
        parser.error(f"unknown line {name}")
    sides()
    for name in arguments.lines or lines:
        print(f"{name}: {lines[name]()}", flush=True)


if __name__ == "__main__":
    main()
