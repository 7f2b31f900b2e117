"""How often `benchrun compare` is right, on builds whose true difference is known."""

import argparse
import math
import shutil
import statistics
from collections import Counter
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path

import bench

KERNELS = 5
PADDINGS = [72, 328, 1096, 2376, 3656]
SHARP = ("--threshold", "0.5")


@dataclass(frozen=True)
class Line:
    change: str  # copy, moved, plus1 or stalls
    flags: tuple[str, ...] = ()
    busy: bool = False
    google_seconds: int = 0  # per benchmark; 0 runs benchrun


LINES = {
    "copy": Line("copy", ("--budget", "1s", *SHARP)),
    "moved": Line("moved"),
    "plus1-3s": Line("plus1", ("--budget", "3s", *SHARP)),
    "plus1-1s": Line("plus1", ("--budget", "1s", *SHARP)),
    "stalls": Line("stalls"),
    "copy-busy": Line("copy", ("--budget", "1s", *SHARP), busy=True),
    "plus1-3s-busy": Line("plus1", ("--budget", "3s", *SHARP), busy=True),
    "copy-google": Line("copy", google_seconds=1),
    "plus1-3s-google": Line("plus1", google_seconds=3),
}


@dataclass
class Outcome:
    kernel: str
    verdict: str
    change: float


def builds(line: Line) -> tuple[Path, list[Path]]:
    """The base, and the builds to hold against it in turn."""
    source, suffix, flags = ("kernels_plugin.cpp", ".so", bench.PLUGIN_FLAGS)
    if line.google_seconds:
        source, suffix, flags = ("kernels_google.cpp", "", bench.GOOGLE_FLAGS)

    def variant(name: str, *definitions: str) -> Path:
        return bench.build(source, f"kernels-{name}{suffix}", *definitions, *flags)

    base = variant("base")
    if line.change == "copy":
        return base, [Path(shutil.copy(base, bench.WORK / f"kernels-copy-under-a-much-longer-name{suffix}"))]
    if line.change == "moved":
        return base, [variant(f"moved{size}", f'-DPADDING="{size}"') for size in PADDINGS]
    return base, [variant(line.change, "-DUNITS=101" if line.change == "plus1" else "-DSTALLS=1")]


def u_test(base: list[float], new: list[float]) -> str:
    """Mann and Whitney's two-sided test at 5%, as Google Benchmark's compare.py applies it."""
    pairs = len(base) * len(new)
    excess = sum((b > a) + (b == a) / 2 for a in base for b in new) - pairs / 2
    deviation = math.sqrt(pairs * (len(base) + len(new) + 1) / 12)
    if (abs(excess) - 0.5) / deviation < statistics.NormalDist().inv_cdf(0.975):
        return "no difference"
    return "slower" if excess > 0 else "faster"


def compare(line: Line, base: Path, new: Path) -> list[Outcome]:
    if not line.google_seconds:
        rows = bench.benchrun("compare", base, new, *line.flags)["comparisons"]
        return [Outcome(row["benchmark"], row["verdict"], row["change"]) for row in rows]
    # Ten repetitions a side; each runs about 1.4 times its minimum.
    flags = ["--benchmark_repetitions=10", f"--benchmark_min_time={line.google_seconds / 28:.4f}"]
    before, after = bench.google_times(base, *flags), bench.google_times(new, *flags)
    return [
        Outcome(name, u_test(times, after[name]), statistics.mean(after[name]) / statistics.mean(times) - 1)
        for name, times in before.items()
    ]


def describe(outcomes: list[Outcome]) -> str:
    counts = ", ".join(f"{count} {verdict}" for verdict, count in Counter(o.verdict for o in outcomes).most_common())
    return f"{counts}; median change {statistics.median(o.change for o in outcomes):+.2%}"


def measure(name: str, tables: int) -> None:
    line = LINES[name]
    base, others = builds(line)
    outcomes: list[Outcome] = []
    with bench.busy_neighbour() if line.busy else nullcontext():
        for table in range(tables):
            other = others[table % len(others)]
            swapped = line.change in ("copy", "moved") and table % 2 == 1
            outcomes += compare(line, *((other, base) if swapped else (base, other)))
    print(f"{name}: {len(outcomes)} verdicts: {describe(outcomes)}")
    for kernel in sorted({outcome.kernel for outcome in outcomes}):
        print(f"    {kernel}: {describe([o for o in outcomes if o.kernel == kernel])}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lines", nargs="*", metavar="LINE", help=f"any of: {', '.join(LINES)} (default: all)")
    parser.add_argument("--verdicts", type=int, default=100, help="for each line; 0 only builds (default: 100)")
    arguments = parser.parse_args()
    names = arguments.lines or list(LINES)
    for name in names:
        if name not in LINES:
            parser.error(f"unknown line {name}")
        builds(LINES[name])
    for name in names if arguments.verdicts > 0 else []:
        measure(name, math.ceil(arguments.verdicts / KERNELS))


if __name__ == "__main__":
    main()
