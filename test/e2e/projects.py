"""Small projects for the commands that build."""

import os
from pathlib import Path

from harness import BENCHRUN, FAKE_CLOCK, Case, strict_json

# The real header would compile this too, so the tests also ask benchrun to list what was built.
GBENCH_WITHOUT_MAIN = """
#include <benchmark/benchmark.h>
static void Add(benchmark::State& state) {
  for (auto _ : state) benchmark::DoNotOptimize(state.range(0) + 1);
}
BENCHMARK(Add)->Arg(8);
"""
GBENCH = GBENCH_WITHOUT_MAIN + "BENCHMARK_MAIN();\n"
BROKEN = "#error this must not be built\n"
GIT = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_AUTHOR_NAME": "test",
    "GIT_AUTHOR_EMAIL": "test@example.invalid",
    "GIT_COMMITTER_NAME": "test",
    "GIT_COMMITTER_EMAIL": "test@example.invalid",
}


def cmake_lists(body, languages="CXX"):
    return f"cmake_minimum_required(VERSION 3.14)\nproject(user {languages})\n{body}\n"


class ProjectCase(Case):
    def setUp(self):
        super().setUp()
        self.folder = self.folder.resolve()
        self.project = self.folder / "my project"
        self.project.mkdir()
        self.cache = self.folder / "cache"

    def execute(self, *command, env=None, **options):
        # The tests may themselves run as a job of such a service.
        no_service = {name: "" for name in os.environ if name.startswith(("GITHUB_", "GITLAB_", "CI_"))}
        # Only file: addresses work, so that no mistake reaches the network.
        isolated = {**GIT, **no_service, "XDG_CACHE_HOME": str(self.cache), "GIT_ALLOW_PROTOCOL": "file"}
        return super().execute(*command, env={**isolated, **(env or {})}, **options)

    def write(self, files):
        """A text of None makes an empty folder."""
        for name, text in files.items():
            path = self.project / name
            (path if text is None else path.parent).mkdir(parents=True, exist_ok=True)
            if text is not None:
                path.write_text(text)

    def git(self, *arguments, folder=None):
        return self.execute("git", "-C", folder or self.project, *arguments).stdout.strip()

    def snapshot(self):
        return {path: path.stat().st_mtime_ns for path in self.project.rglob("*")}

    def build(self, *arguments, **options):
        done = self.benchrun("build", self.project, *arguments, **options)
        return [Path(line) for line in done.stdout.splitlines()]


# In C, which compiles in no time. Each call costs what the library says, plus what the data file says.
TIMED = """
#include <benchrun/abi.h>
#include <stdio.h>
void fake_clock_spend(long);
long cost(void);
static void spend(benchrun_context* c, long each) {
  for (uint64_t n = 0; (n = c->next_batch(c, n));) fake_clock_spend(each * n);
}
static void work(benchrun_context* c, void* data) {
  long more = 0;
  FILE* file = fopen("data.txt", "r");
  if (file && fscanf(file, "%ld", &more)) fclose(file);
  spend(c, cost() + more);
}
static void steady(benchrun_context* c, void* data) { spend(c, 50000); }
static const benchrun_benchmark one = {sizeof one, "work", work}, two = {sizeof two, "steady", steady};
static const benchrun_plugin plugin = {sizeof plugin, BENCHRUN_ABI_VERSION, BENCHRUN_LIST(benchrun_benchmark, &one, &two)};
const benchrun_plugin* benchrun_manifest(const benchrun_host* host) { return &plugin; }
"""
TIMED_CMAKE = cmake_lists(
    """find_package(benchrun REQUIRED)
    add_library(cost SHARED cost.c)
    add_library(timed MODULE timed.c)
    target_link_libraries(timed cost benchrun::api)""",
    "C",
)
TIMED_MAKEFILE = """
timed.so: timed.c cost.c
\t$(CC) -O1 -shared -fPIC -fsemantic-interposition timed.c cost.c -o $@
"""
FEW_PAIRS = [*FAKE_CLOCK, "--min-pairs", "3", "--budget", "1ms"]


def cost(percent):
    """The library's source, at this many percent of its first cost."""
    return {"cost.c": f"long cost(void) {{ return {round(1000 * percent)}; }}\n"}


class RepositoryCase(ProjectCase):
    def start(self, files=None, prefix=""):
        """A repository with one commit on main. Make builds it, which is quicker than CMake."""
        self.git("init", "-b", "main")
        usual = {"timed.c": TIMED, "Makefile": TIMED_MAKEFILE, "benchrun.ini": "build = make\n", **cost(100)}
        chosen = {prefix + name: text for name, text in {**usual, **(files or {})}.items() if text != ""}
        return self.commit(chosen)

    def commit(self, files, subject="Change"):
        self.write(files)
        self.git("add", "-A")
        self.git("commit", "--allow-empty", "-m", subject)
        return self.git("rev-parse", "HEAD")

    def run_in(self, folder, *arguments, **options):
        return self.execute("env", "-C", folder, BENCHRUN, *arguments, **options)

    def measure(self, command, *arguments, folder=None, **options):
        """The JSON document; the log is in self.log."""
        quick = [*FEW_PAIRS, "--no-explain"] if command == "gate" else FEW_PAIRS
        done = self.run_in(folder or self.project, command, *quick, "-rff", "-", *arguments, **options)
        self.log = done.stderr
        return strict_json(done.stdout)

    def refusal(self, *arguments, folder=None, **options):
        return self.run_in(folder or self.project, *arguments, status=2, **options).stderr
