"""Whether a row is ever `unaffected` by a change that its checksum or its count of instructions shows."""

import argparse
import random
import re
import shutil
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import bench

PROJECT = bench.HERE / "mutated"
ROWS = re.findall(r"\brow\((\w+)\)", (PROJECT / "rows.h").read_text())
OUTSIDE = re.findall(r"uint64_t row_(\w+)\(", (PROJECT / "outside.c").read_text())
# The compiler, its flags, and whether the benchmarks are a plugin.
TOOLCHAINS = [
    ("gcc", "-O2 -fPIE -pie", False),
    ("gcc", "-O2 -fPIC", True),
    ("clang", "-O2 -fPIE -pie -fuse-ld=lld", False),
    ("gcc", "-O3 -fno-pie -no-pie", False),
    ("clang", "-O2 -fPIC -fvisibility=protected", True),
    ("gcc", "-O2 -fPIE -pie -ffunction-sections -fdata-sections -fuse-ld=gold", False),
    ("gcc", "-O1 -fPIE -pie -fuse-ld=mold", False),
]
FILES = {"input": "1 2 3", "late": "4 5", "script": "echo 6", "first": "7", "second": "8", "folder/a": ""}
# Without the library, a row's program is the only file of the project that it loads.
MAKEFILE = """
ALL = $(FLAGS) -gdwarf-4 -g1 -w -Wl,--emit-relocs -Wno-unused-command-line-argument
OWN = code.o data.o objects.o
LIBRARIES = -lstdc++ -ldl -pthread -Wl,-rpath,$(CURDIR)
all: alone joined command opened.so started
%.o: %.c ; $(CC) $(ALL) -DHOME='"$(CURDIR)"' -c $< -o $@
%.o: %.cpp ; $(CC) $(ALL) -c $< -o $@
main.o: main.c ; $(CC) $(ALL) $(if $(SHARED),-DAS_PLUGIN) -c $< -o $@
command.o: main.c ; $(CC) $(ALL) -DAS_COMMAND -c $< -o $@
%.so: %.c ; $(CC) -O2 -gdwarf-4 -g1 -fPIC -shared -Wl,--emit-relocs $< -o $@
started: started.c ; $(CC) -O2 -gdwarf-4 -g1 -Wl,--emit-relocs $< -o $@
alone: main.o $(OWN) absent.o ; $(CC) $(ALL) $(SHARED) $^ $(LIBRARIES) -o $@
joined: main.o $(OWN) outside.o liblinked.so ; $(CC) $(ALL) $(SHARED) $(filter %.o,$^) -L. -llinked $(LIBRARIES) -o $@
command: command.o $(OWN) outside.o liblinked.so ; $(CC) $(ALL) $(filter %.o,$^) -L. -llinked $(LIBRARIES) -o $@
"""


@dataclass
class Mutation:
    kind: str
    path: str
    text: str | None  # None removes the file
    what: str


def sources() -> dict[str, str]:
    texts = {path.name: path.read_text() for path in PROJECT.iterdir()}
    library = texts.pop("library.c")
    absent = "".join(f"long row_{row}(long call) {{ return call; }}\n" for row in OUTSIDE)
    return {**texts, **FILES, **dict.fromkeys(["liblinked.c", "opened.c", "started.c"], library), "absent.c": absent}


def holes_in(path: str, text: str) -> list[Mutation]:
    found = []
    for start in re.finditer(r"\bHOLE\(", text if path != "rows.h" else ""):
        words, depth, end = [""], 1, start.end()
        while depth := depth + (text[end] == "(") - (text[end] == ")"):
            words += [""] if text[end] == "," and depth == 1 else []
            words[-1] += "" if text[end] == "," and depth == 1 else text[end]
            end += 1
        kind = {"started.c": "program", "opened.c": "opened library"}.get(path, words[0].strip())
        for other in words[2:]:
            found.append(Mutation(kind, path, text[: start.start()] + other.strip() + text[end + 1 :], f"{words[1]} ->{other}"))
    return found


def all_mutations() -> list[Mutation]:
    found = [mutation for path, text in sorted(sources().items()) for mutation in holes_in(path, text)]
    edits = {"input": "1 2 4", "late": "4 6", "script": "echo 7", "optional": "", "folder/b": "", "folder/a": None, "link": "second"}
    return found + [Mutation("file", path, text, repr(text)) for path, text in edits.items()]


def put(side: Path, path: str, text: str | None) -> None:
    (side / path).unlink(missing_ok=True)
    if path == "link":
        (side / path).symlink_to(text or "first")
    elif text is not None:
        (side / path).write_text(text)


class Sides:
    """Two builds of the project with one toolchain."""

    def __init__(self, folder: Path, compiler: str, flags: str, is_plugin: bool):
        self.old, self.new = folder / "old", folder / "new"
        self.make = ["make", "-j2", f"CC={compiler}", f"FLAGS={flags} {bench.PROGRAM_FLAGS[0]}", f"SHARED={'-shared' * is_plugin}"]
        shutil.rmtree(folder, ignore_errors=True)
        for side in self.old, self.new:
            (side / "folder").mkdir(parents=True)
            for path, text in {**sources(), "Makefile": MAKEFILE, "link": "first"}.items():
                put(side, path, text)
            bench.run(*self.make, "-C", side)
        self.usual = self.truth(self.old)

    def truth(self, side: Path) -> dict[str, tuple[str, int]]:
        """Each row's checksum, and the instructions that it runs in the project's own files."""
        out = side.parent / "counts"
        shutil.rmtree(out, ignore_errors=True)
        out.mkdir()
        options = ["--toggle-collect=checksum_of", "--dump-after=checksum_of", "--compress-strings=no", f"--callgrind-out-file={out}/%p"]
        # Valgrind would write a file for each of its children.
        counted = [row for row in ROWS if row != "forked"]
        bench.run("valgrind", "--tool=callgrind", *options, side / "command", *counted)
        counts = {}
        for path in out.glob("*.*"):
            total, is_own, is_call = 0, False, False
            for line in path.read_text().splitlines():
                is_own = line.startswith(f"ob={side}") if line.startswith("ob=") else is_own
                total += int(line.split()[1]) if is_own and not is_call and re.match(r"[\d+*-]\S* \d", line) else 0
                is_call = line.startswith("calls=")
            counts[counted[int(path.suffix[1:]) - 1]] = total
        assert len(counts) == len(counted) and all(counts.values()), counts
        return {row: (total, counts.get(row, 0)) for row, total in zip(ROWS, bench.run(side / "command", *ROWS).split())}

    def unaffected(self, rows: list[str], as_commands: bool) -> set[str]:
        quick = ["compare", "--affected", "--min-pairs", "3", "--budget", "1ms", "--fail-on", "none"]
        if as_commands:
            old, new = (f"{side}/command {{row}}" for side in (self.old, self.new))
            found = bench.benchrun(*quick, "--base-command", old, "--new-command", new, "-p", f"row={','.join(rows)}")
            return {row["params"]["row"] for row in found["comparisons"] if row["verdict"] == "unaffected"}
        file = "joined" if set(rows) & set(OUTSIDE) else "alone"
        # The other files would make every row one that has to be watched for long.
        unused = [side / name for side in (self.old, self.new) for name in ("alone", "joined", "command") if name != file]
        for path in unused:
            path.rename(path.parents[1] / f"{path.parent.name}-{path.name}")
        found = bench.benchrun(*quick, self.old / file, self.new / file, *(f"^{row}$" for row in rows))
        for path in unused:
            (path.parents[1] / f"{path.parent.name}-{path.name}").rename(path)
        assert len(found["comparisons"]) == len(rows)
        return {row["benchmark"] for row in found["comparisons"] if row["verdict"] == "unaffected"}


def trial(sides: Sides, mutation: Mutation, draw: random.Random, totals: Counter[str]) -> list[str]:
    """Returns the rows that were missed. Any row that the checks find equal is one of two that are drawn."""
    put(sides.new, mutation.path, mutation.text)
    bench.run(*sides.make, "-C", sides.new)
    changed = [row for row, truth in sides.truth(sides.new).items() if truth != sides.usual[row]]
    others = [row for row in ROWS if row not in changed and (row in OUTSIDE) <= bool(set(changed) & set(OUTSIDE))]
    others = draw.sample(others, 2)
    unaffected = sides.unaffected(changed + others, as_commands=draw.random() < 0.2)
    put(sides.new, mutation.path, sources().get(mutation.path))
    totals.update({mutation.kind: 1, "rows that change": len(changed), "rows that do not": len(others)})
    totals["of those, unaffected"] += len(unaffected - set(changed))
    return sorted(unaffected & set(changed))


def run(count: int, seed: int, toolchains: int, work: Path) -> Counter[str]:
    draw = random.Random(seed)
    totals: Counter[str] = Counter(missed=0)
    by_kind: dict[str, list[Mutation]] = {}
    for mutation in all_mutations():
        by_kind.setdefault(mutation.kind, []).append(mutation)
    for number, toolchain in enumerate(TOOLCHAINS[:toolchains]):
        sides = Sides(work, *toolchain)
        # One of each kind comes first.
        deck = [draw.choice(kind) for kind in by_kind.values()]
        deck += draw.sample([one for one in all_mutations() if one not in deck], len(all_mutations()) - len(deck))
        for mutation in deck[: len(range(number, count, toolchains))]:
            for row in trial(sides, mutation, draw, totals):
                totals["missed"] += 1
                print(f"MISSED {row}: {toolchain}, {mutation.path}: {mutation.what}", flush=True)
    return totals


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=300)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    found = run(arguments.count, arguments.seed, len(TOOLCHAINS), bench.WORK / "mutated")
    print("\n".join(f"{name}: {number}" for name, number in found.items()))
    sys.exit(found["missed"] > 0)
