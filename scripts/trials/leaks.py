"""What the host holds early in a long run and at its end. Every fork leaves two processes and a file."""

import os
from pathlib import Path
from typing import NamedTuple

from trials.host import Host, Word, release, require, started, stress_plugin

# Bytes of results that each fork rightly adds. Warmup forks are thrown away, and may add none.
KEPT_PER_FORK = {"run": 0, "crash": 512, "compare": 1024}
# With a threshold that no chance difference passes, since the verdict sets the exit status.
BRIEF_PAIRS = ["--budget", "1ms", "-bm", "avgt", "-r", "200us", "--threshold", "1000"]
SLACK_BYTES = 64 << 10
MOST_KIBIBYTES_WHILE_RELAYING = 32 << 10
# Under scripts/sanitize, freed memory is held back.
SANITIZED = "BENCHRUN_SANITIZER" in os.environ


class Census(NamedTuple):
    descriptors: int
    children: int
    processes: int
    temporary_files: int
    shared_pages: int
    heap_kibibytes: int


def take_census(host: Host) -> Census:
    # The log of a fork that failed quotes its line again.
    while not (line := host.await_line(b"@census")).startswith(b"@"):
        pass
    census = Census(
        descriptors=len(host.open_files()),
        children=len(host.children()),
        processes=len(host.family()),
        temporary_files=len(list(host.temporary.rglob("*"))),
        shared_pages=(host.proc / "maps").read_text().count("memfd:"),
        heap_kibibytes=host.kibibytes("RssAnon"),
    )
    release(line)
    return census


def count_leaks(build: Path, kind: str, forks: int) -> tuple[Census, Census]:
    """The censuses after a tenth of the forks, and in the last."""
    plugin = stress_plugin(build)
    commands: dict[str, list[Word]] = {
        "run": [plugin, "works", "-wf", forks - 1],
        "crash": [plugin, "dies", "-p", "n=" + ",".join(map(str, range(forks)))],
        "compare": ["compare", plugin, plugin, "works", "--min-pairs", forks // 2, "--layouts", 4, *BRIEF_PAIRS],
    }
    # Even numbers, so that a comparison has both sides alive each time, and has written its layouts by the first.
    first, last = max(forks // 20, 6) * 2, forks // 2 * 2
    with started(build, *commands[kind], "--", first, last) as host:
        early, late = take_census(host), take_census(host)
        host.finish(status=1 if kind == "crash" else 0)
    require(early[:-1] == late[:-1], f"{early} became {late}")
    grown = 1024 * (late.heap_kibibytes - early.heap_kibibytes)
    allowed = SLACK_BYTES + KEPT_PER_FORK[kind] * (last - first)
    require(grown <= allowed or SANITIZED, f"the heap grew by {grown} bytes, where {allowed} are allowed")
    return early, late


def relay_output(build: Path, mebibytes: int) -> int:
    """Checks that all that a benchmark prints arrives. Returns the host's peak memory in KiB."""
    with started(build, stress_plugin(build), "prints", "-p", f"mebibytes={mebibytes}") as host:
        relayed, line = 0, b""
        for line in host.lines_until(b"@census"):
            relayed += len(line) if line.startswith(b"~") else 0
        peak = host.kibibytes("VmHWM")
        release(line)
        host.finish(status=0)
    require(relayed == mebibytes << 20, f"{relayed} bytes of {mebibytes} MiB arrived")
    require(peak <= MOST_KIBIBYTES_WHILE_RELAYING or SANITIZED, f"the host grew to {peak} KiB")
    return peak
