"""tidy.py BUILD_FOLDER SOURCE... runs clang-tidy for scripts/lint, on a build without unity files.

Nearly all of clang-tidy's time goes to the headers of libraries, so sources that belong together are pasted into
one file. They are not included, since several checks look only at the main file. A second, quicker pass finds
what their company could hide: a missing #include, and an unused using-declaration.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
CLANG_FLAGS = ("-fno-caret-diagnostics", "-Wno-unknown-warning-option", "-Wno-ignored-optimization-argument")
# Here the sources of one target have names of their own, as the unity build demands.
UNITY_FOLDERS = ("runner/", "test/unit/", "test/fuzz/")
# What cannot be put into a namespace, or has a say in what headers mean.
NEEDS_OWN_FILE = re.compile(
    r'extern "C"|\bmain\(|_MAIN\b|^namespace (std|bench)|operator new|^#(if|define)[\s\S]*^#include', re.M
)
# The libraries of the runner share one file, and so do their tests. Those that read machine code open namespaces.
SHARING_TARGET = re.compile(r"/benchrun_(?!binary|layouts|reach|drop_in)\w+$|unit/.*/(?!binary|layouts)\w+_test$")
# Their macros clash, and a source that has none of them is quick to check.
FRAMEWORK = re.compile(r"#include .(benchrun/|benchmark/|catch)")
SLOW_HEADERS = ("string", "memory", "functional", "base/standard.hpp", "nlohmann/json.hpp", "gtest/gtest.h")


@dataclass(frozen=True)
class Source:
    path: Path
    text: str
    flags: tuple[str, ...]
    target: str  # empty if only tests and benchmarks compile it

    def is_in_unity_file(self) -> bool:
        return bool(self.target) and os.path.relpath(self.path).startswith(UNITY_FOLDERS)

    def company(self) -> object:
        """Sources with the same answer are pasted together."""
        if self.is_in_unity_file():
            return self.target.endswith("_test") if SHARING_TARGET.search(self.target) else (self.target, self.flags)
        frameworks = frozenset(FRAMEWORK.findall(self.text))
        if self.path.suffix == ".c" or not frameworks or NEEDS_OWN_FILE.search(self.text):
            return self.path
        return (self.path.parent, self.flags, frameworks)


def read_sources(build: Path, names: list[str]) -> list[Source]:
    commands = json.loads((build / "compile_commands.json").read_text())
    entries = {Path(entry["file"]).resolve(): entry for entry in reversed(commands)}
    sources = []
    for path in (Path(name).resolve() for name in names):
        # CMake leaves out a standard that is the compiler's default, and Clang's default may be older.
        flags = ["-std=gnu17" if path.suffix == ".c" else "-std=gnu++17", *CLANG_FLAGS]
        target = ""
        if path in entries:
            words = shlex.split(entries[path]["command"])
            output = words.index("-o")
            flags += [word for word in words[1:output] if not word.endswith("_EXPORTS")]
            target = words[output + 1].partition(".dir/")[0]
        else:
            flags += [f"-I{ROOT}/plugin-api/include", "-O2", "-Wall", "-Wextra", "-Werror"]
            if path.parent == ROOT / "test/gbench":
                flags.append(f"-I{ROOT}/plugin-api/include/benchrun/compat")
        sources.append(Source(path, path.read_text(), tuple(flags), target))
    return sources


def findings_of(*command: object) -> str:
    """Empty only if the command succeeds."""
    done = subprocess.run([str(word) for word in command], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    return "" if done.returncode == 0 else done.stdout or f"{command[0]} ended with status {done.returncode}\n"


def tidy(path: Path, flags: tuple[str, ...], *options: str) -> str:
    return findings_of("clang-tidy", "--quiet", f"--config-file={ROOT}/.clang-tidy", *options, path, "--", *flags)


def pasted(group: list[Source]) -> list[tuple[str, str]]:
    """The lines of one file that holds them all, each with the place that it comes from."""
    headers, lines = [], []
    for number, source in enumerate(group):
        own = [(line, f"{source.path}:{row}") for row, line in enumerate(source.text.split("\n"), 1)]
        start = f"{source.path}:1"
        if source.is_in_unity_file():
            # No header may see a name that another source keeps to itself.
            headers += [line for line in own if line[0].startswith('#include "')]
            lines += [line for line in own if not line[0].startswith('#include "')]
        else:
            includes = [line for line in own if line[0].startswith("#include")]
            lines += [*includes, (f"namespace source_{number} {{", start)]
            lines += [*(line for line in own if line not in includes), ("}", start)]
        lines += [(f"#undef {name}", start) for name in re.findall(r"^#define (\w+)", source.text, re.M)]
    return headers + lines


def tidy_together(group: list[Source], path: Path) -> str:
    if len(group) == 1:
        return tidy(group[0].path, group[0].flags)
    lines = pasted(group)
    path.write_text("".join(line + "\n" for line, _ in lines))
    flags = [flag for its_flags in dict.fromkeys(source.flags for source in group) for flag in its_flags]
    found = tidy(path, (*flags, *dict.fromkeys(f"-iquote{source.path.parent}" for source in group)))
    found = re.sub(rf"{re.escape(str(path))}:(\d+)", lambda match: lines[int(match[1]) - 1][1], found)
    parts = defaultdict(list)
    for source in group:
        parts[source.target if source.is_in_unity_file() else str(source.path)].append(source)
    if len(parts) > 1 and (clash := re.search(r".*\[clang-diagnostic-error\]", found)):
        print(f"Checking sources apart, which is slower. As one file they give: {clash[0]}", file=sys.stderr)
        return "".join(tidy_together(part, path) for part in parts.values())
    return found


def parsing_flags(source: Source) -> tuple[str, ...]:
    """Without those that only shape the code, and would each need a precompiled header of their own."""
    return tuple(flag for flag in source.flags if flag in CLANG_FLAGS or not flag.startswith(("-O", "-f")))


def standard_of(source: Source) -> str:
    return [flag for flag in source.flags if flag.startswith("-std=")][-1]


def slow_headers_of(source: Source) -> tuple[str, ...]:
    """Only what the source includes anyway is precompiled for it, so that nothing makes up for a missing header."""
    listed = subprocess.run(["clang++", *parsing_flags(source), "-M", source.path], capture_output=True, text=True)
    files = [file for file in listed.stdout.split() if "/bits/" not in file]
    return tuple(header for header in SLOW_HEADERS if any(file.endswith(f"/{header}") for file in files))


def check_alone(sources: list[Source], folder: Path, pool: ThreadPoolExecutor) -> list[str]:
    needs = dict(zip(sources, pool.map(lambda source: (standard_of(source), slow_headers_of(source)), sources)))
    shared = [need for need, users in Counter(needs.values()).items() if users > 2]

    def precompile(number: int) -> str:
        standard, headers = shared[number]
        header = folder / f"{number}.hpp"
        header.write_text("".join(f"#include <{name}>\n" for name in headers))
        flags = (standard, f"-I{ROOT}/runner", "-fpch-instantiate-templates")
        return findings_of("clang++", *flags, header, "-o", f"{header}.pch")

    def check(source: Source) -> str:
        standard, headers = needs[source]
        flags = (*parsing_flags(source), "-Wno-macro-redefined")
        fitting = [need for need in shared if need[0] == standard and set(need[1]) <= set(headers)]
        if fitting:
            flags += ("-include-pch", f"{folder}/{shared.index(max(fitting, key=lambda need: len(need[1])))}.hpp.pch")
        if has_using_declaration(source):
            return tidy(source.path, flags, "--checks=-*,misc-unused-using-decls")
        found = findings_of("clang++", "-fsyntax-only", "-ferror-limit=3", *flags, source.path)
        return found and f"Compiled alone:\n{found}"

    return [*list(pool.map(precompile, range(len(shared)))), *pool.map(check, sources)]


def has_using_declaration(source: Source) -> bool:
    return re.search(r"^using (?!namespace)[^=;]*;", source.text, re.M) is not None


def main() -> int:
    companies = defaultdict(list)
    for source in read_sources(Path(sys.argv[1]), sys.argv[2:]):
        companies[source.company()].append(source)
    groups = sorted(companies.values(), key=lambda group: -sum(len(source.text) for source in group))
    # The build itself compiles the others alone.
    accompanied = [
        source
        for group in groups
        for source in group
        if len(group) > 1 and (source.is_in_unity_file() or not source.target or has_using_declaration(source))
    ]
    with tempfile.TemporaryDirectory() as name, ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        folder = Path(name)
        together = pool.map(tidy_together, groups, (folder / f"{number}.cpp" for number in range(len(groups))))
        findings = [*check_alone(accompanied, folder, pool), *together]
    print(*findings, sep="", end="")
    return 1 if any(findings) else 0


if __name__ == "__main__":
    sys.exit(main())
