"""A small repository whose benchmark has an exact cost, and whose build can be caught with a file half written."""

import os
import subprocess
from pathlib import Path

BENCHMARK = """
#include <benchrun/abi.h>
long cost(void);
static void work(benchrun_context* c, void* data) {
  for (uint64_t n = 0; (n = c->next_batch(c, n));) c->add_manual_time(c, (double)cost() * n);
}
static const benchrun_benchmark one = {sizeof one, "work", work, .flags = BENCHRUN_MANUAL_TIME};
static const benchrun_plugin plugin = {sizeof plugin, BENCHRUN_ABI_VERSION, BENCHRUN_LIST(benchrun_benchmark, &one)};
const benchrun_plugin* benchrun_manifest(const benchrun_host* host) { return &plugin; }
"""
# Cut short, its output still compiles, to a wrong cost. With STALL set it stops there, beside a process that has left
# its group, and says so by making that file.
GENERATOR = """
echo '#define COST 7' >"$2"
[ -z "$STALL" ] || { setsid sleep 600 >/dev/null 2>&1 & : >"$STALL"; sleep 600; }
sleep 0.02
{ echo '#undef COST'; cat "$1"; } >>"$2"
"""
COMMON = {
    "work.c": BENCHMARK,
    "generate.sh": GENERATOR,
    "generated.c": '#include "cost.h"\nlong cost(void) { return COST; }\n',
}
BUILD_FILES = {
    "make": {
        "benchrun.ini": "build = make\n",
        "Makefile": "work.so: work.c generated.c cost.h\n\t$(CC) -O1 -shared -fPIC work.c generated.c -o $@\n"
        "cost.h: cost.c\n\tsh generate.sh cost.c $@\n",
    },
    "cmake": {
        "CMakeLists.txt": """cmake_minimum_required(VERSION 3.14)
project(trial C)
find_package(benchrun REQUIRED)
set(source ${CMAKE_CURRENT_SOURCE_DIR})
add_custom_command(OUTPUT cost.h COMMAND sh ${source}/generate.sh ${source}/cost.c cost.h DEPENDS cost.c)
add_library(work MODULE work.c generated.c cost.h)
target_include_directories(work PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(work benchrun::api)
"""
    },
}
FIRST_COST = 1000
LAST_COST = 1200


class Repository:
    """Five commits, of which the fourth raises the cost."""

    def __init__(self, folder: Path, tool: str) -> None:
        self.path = folder / "project"
        self.path.mkdir()
        self.variables = {name: "" for name in os.environ if name.startswith(("GITHUB_", "CI_"))}
        self.variables |= {"XDG_CACHE_HOME": str(folder / "cache"), "GIT_CONFIG_GLOBAL": os.devnull}
        for name, text in {**COMMON, **BUILD_FILES[tool]}.items():
            (self.path / name).write_text(text)
        self.git("init", "-b", "main")
        self.commits = []
        for number, cost in enumerate([FIRST_COST] * 3 + [LAST_COST] * 2):
            self.set_cost(cost, f"commit {number}")
            self.git("add", "-A")
            self.git("-c", "user.name=trial", "-c", "user.email=trial@example.invalid", "commit", "-m", "Change")
            self.commits.append(self.git("rev-parse", "HEAD"))
        self.culprit = self.commits[3]

    def git(self, *arguments: str) -> str:
        command = ["git", "-C", str(self.path), *arguments]
        environment = {**os.environ, **self.variables}
        return subprocess.run(command, env=environment, check=True, capture_output=True, text=True).stdout.strip()

    def set_cost(self, cost: int, comment: str) -> None:
        (self.path / "cost.c").write_text(f"/* {comment} */\n#define COST {cost}\n")

    def snapshot(self) -> dict[Path, tuple[int, bytes]]:
        """Of everything, .git included."""
        return {
            path: (path.stat().st_mtime_ns, path.read_bytes() if path.is_file() else b"")
            for path in (self.path, *self.path.rglob("*"))
        }
