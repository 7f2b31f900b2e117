"""What the harness costs, as ratios to a peer that takes turns with it."""

import argparse
import statistics
from typing import Callable

import bench

Ratios = dict[str, tuple[float, float]]
FORKS = 300


def loop_costs() -> Ratios:
    plugin = bench.build("costs_plugin.cpp", "costs.so", *bench.PLUGIN_FLAGS)
    program = bench.build("costs_google.cpp", "costs-google", *bench.GOOGLE_FLAGS)
    ours = {row["benchmark"]: row["primaryMetric"]["score"] for row in bench.benchrun(plugin, "-f", 1, "-wi", 1, "-i", 2)}
    theirs = {name: times[0] for name, times in bench.google_times(program, "--benchmark_min_time=0.07").items()}
    pause = theirs["paused"] - theirs["empty"]
    return {
        "empty body / Google Benchmark's (ns)": (ours["Cost.empty"], theirs["empty"]),
        "added by fresh / by pause and resume (ns)": (ours["Cost.fresh"] - ours["Cost.empty"], pause),
        "added by an invocation fixture / by pause and resume (ns)": (ours["Cost.fixture"] - ours["Cost.empty"], pause),
    }


def fork_cost() -> Ratios:
    plugin = bench.build("one_plugin.cpp", "one.so", *bench.PLUGIN_FLAGS)
    bare = bench.WORK / "bare_fork"
    if not bare.exists():
        bench.run("cc", "-O2", bench.HERE / "bare_fork.c", "-ldl", "-o", bare)
    ours = bench.seconds(bench.BENCHRUN, plugin, "-bm", "ss", "-f", FORKS)
    return {"a fork / a bare exec and dlopen (ms)": (1e3 * ours / FORKS, 1e3 * bench.seconds(bare, plugin, FORKS) / FORKS)}


def default_run() -> Ratios:
    plugin = bench.build("one_plugin.cpp", "one.so", *bench.PLUGIN_FLAGS)
    return {"a default run / its nominal time (s)": (bench.seconds(bench.BENCHRUN, plugin), 1.75)}


def compile_time() -> Ratios:
    ours = bench.seconds(*bench.compile_command("one_plugin.cpp", "one.so", *bench.PLUGIN_FLAGS))
    theirs = bench.seconds(*bench.compile_command("one_google.cpp", "one-google", *bench.GOOGLE_FLAGS))
    return {"compiling one benchmark / for Google Benchmark (s)": (ours, theirs)}


PARTS: dict[str, Callable[[], Ratios]] = {
    "loop": loop_costs,
    "fork": fork_cost,
    "default": default_run,
    "compile": compile_time,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of: {', '.join(PARTS)} (default: all)")
    parser.add_argument("--rounds", type=int, default=9)
    arguments = parser.parse_args()
    for part in arguments.parts or PARTS:
        if part not in PARTS:
            parser.error(f"unknown part {part}")
        # The first round builds, and fills the caches.
        rounds = [PARTS[part]() for _ in range(arguments.rounds + 1)][1:]
        for figure in rounds[0]:
            pairs = [one[figure] for one in rounds]
            ratios = [ours / theirs for ours, theirs in pairs]
            ours, theirs = (statistics.median(side) for side in zip(*pairs))
            print(
                f"{figure}: {ours:.4g} / {theirs:.4g}; "
                f"median ratio {statistics.median(ratios):.4g} ({min(ratios):.4g} to {max(ratios):.4g})",
                flush=True,
            )


if __name__ == "__main__":
    main()
