"""Small projects for the commands that build."""

import os
from pathlib import Path

from harness import Case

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
        # Only file: addresses work, so that no mistake reaches the network.
        isolated = {**GIT, "XDG_CACHE_HOME": str(self.cache), "GIT_ALLOW_PROTOCOL": "file"}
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
