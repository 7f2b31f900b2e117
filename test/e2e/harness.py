"""Runs the real binary on real plugins, each test in a folder of its own."""

import json
import os
import re
import resource
import subprocess
import tempfile
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("BENCHRUN_BUILD_DIR", SOURCE / "build"))
BENCHRUN = BUILD / "bin" / "benchrun"
PLUGIN_FLAGS = ["-O2", "-shared", "-fPIC", "-fvisibility=hidden", "-falign-functions=64"]
INCLUDE = f"-I{SOURCE / 'plugin-api' / 'include'}"

QUICK = ["-f", "1", "-wi", "0", "-i", "1", "-r", "1ms"]
# Time stands still in the fork, except where a benchmark calls spend_ns() from test/plugins/fake_time.hpp.
FAKE_CLOCK = ["--preload", str(BUILD / "test" / "plugins" / "libfake_clock.so")]
# "address" or "thread" under scripts/sanitize.
SANITIZER = os.environ.get("BENCHRUN_SANITIZER")
# An explanation uses Valgrind and the allocation profiler, and a sanitized worker can run under neither.
NO_EXPLAIN_IF_SANITIZED = ["--no-explain"] if SANITIZER else []


def unsanitized(reason, only=None):
    """Skips a test that cannot work under a sanitizer, or under `only` that one."""
    return unittest.skipIf(SANITIZER and only in (None, SANITIZER), reason)


def memory_cap(mebibytes):
    """Options that cap a command's address space. A sanitizer reserves terabytes, so there it runs without."""
    limits = (mebibytes << 20, mebibytes << 20)
    return {} if SANITIZER else {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_AS, limits)}


def plugin(name):
    return BUILD / "test" / "plugins" / f"{name}.so"


def strict_json(text):
    def refuse(word):
        raise ValueError(f"{word} is not JSON")

    return json.loads(text, parse_constant=refuse)


def score(entry, label=None):
    return (entry["secondaryMetrics"][label] if label else entry["primaryMetric"])["score"]


def warning_ids(entry):
    return [warning["id"] for warning in entry["benchrun"]["warnings"]]


def has_rates_per_thread(report):
    """Google Benchmark 1.9.0 to 1.9.4 divide a rate by the number of threads. Earlier and later ones do not."""
    return re.match(r"v?1\.9\.[0-4]\b", report["context"].get("library_version", "")) is not None


def traced(done):
    """The lines that a test plugin marked with "@"."""
    return [line[1:] for line in done.stderr.splitlines() if line.startswith("@")]


class Case(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="benchrun-test-")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def execute(self, *command, status=0, env=None, **options):
        done = subprocess.run(
            [str(part) for part in command],
            cwd=self.folder,
            env={**os.environ, **(env or {})},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=900,
            **options,
        )
        if SANITIZER:
            # Beside ASan, GCC's UBSan ignores log_path, so its reports are found here.
            self.assertNotRegex(done.stderr, r"\d: runtime error: ")
        if status is not None:
            self.assertEqual(done.returncode, status, f"{command}\n{done.stdout[-4000:]}\n{done.stderr[-4000:]}")
        return done

    def benchrun(self, *arguments, **options):
        return self.execute(BENCHRUN, *arguments, **options)

    def results(self, *arguments, **options):
        """The parsed JSON of a run, a report or a comparison."""
        return strict_json(self.benchrun("-rf", "json", "-rff", "-", *arguments, **options).stdout)

    def result(self, *arguments, **options):
        (entry,) = self.results(*arguments, **options)
        return entry

    def by_name(self, *arguments, **options):
        return {entry["benchmark"]: entry for entry in self.results(*arguments, **options)}

    def assert_refused(self, arguments, *causes, **options):
        done = self.benchrun(*arguments, status=2, **options)
        self.assertEqual(done.stdout, "")
        for cause in causes:
            self.assertIn(cause, done.stderr)
        return done

    def compile_plugin(self, name, source, *flags, compiler="g++", suffix=".cpp"):
        path = self.folder / f"{name}{suffix}"
        path.write_text(source)
        standard = "-std=c11" if suffix == ".c" else "-std=c++17"
        self.execute(compiler, standard, *PLUGIN_FLAGS, INCLUDE, path, *flags, "-o", f"{name}.so")
        return self.folder / f"{name}.so"
