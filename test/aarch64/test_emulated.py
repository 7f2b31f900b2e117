"""The cross-built runner at work. scripts/check-aarch64 runs this, where AArch64 programs can be started."""

import functools
import subprocess
import tempfile
import unittest
from pathlib import Path

from harness import BENCHRUN, BUILD, INCLUDE, QUICK, SOURCE, Case, score, strict_json

SUITE = Path(__file__).with_name("suite.cpp")
FORMS = {"plugin": ("-shared", "-fPIC", "-fvisibility=hidden"), "program": ("-DAS_PROGRAM",)}
BRIEF = ["--min-pairs", 8, "--budget", "1ms"]


def setUpModule():
    global FILES
    folder = tempfile.TemporaryDirectory(prefix="benchrun-aarch64-")
    unittest.addModuleCleanup(folder.cleanup)
    FILES = Path(folder.name)


@functools.cache
def built(source, *flags):
    output = Path(tempfile.mkdtemp(dir=FILES)) / source.stem
    compiler = "aarch64-linux-gnu-gcc" if source.suffix == ".c" else "aarch64-linux-gnu-g++"
    subprocess.run([compiler, "-O2", INCLUDE, source, *flags, "-Wl,--emit-relocs", "-o", output], check=True)
    return output


class Runs(Case):
    def test_the_first_sample(self):
        for entry in self.results(BUILD / "samples/01_hello.so", *QUICK):
            self.assertGreater(score(entry), 0)
            self.assertEqual(entry["benchrun"]["host"]["architecture"], "aarch64")

    def test_a_plugin_and_a_program_with_threads_groups_and_exceptions(self):
        for flags in FORMS.values():
            entries = self.by_name(built(SUITE, *flags), *QUICK)
            self.assertEqual((len(entries), entries["Arm.throws"]["threads"]), (4, 2))
            self.assertGreater(min(map(score, entries.values())), 0)

    def test_a_plugin_for_the_first_release_has_its_exact_scores(self):
        plugin = built(SOURCE / "test/abi1/plugin.c", *FORMS["plugin"])
        cheap, costly, group, _, _ = self.results(plugin, *QUICK, "--", "returned")
        self.assertEqual([score(cheap), score(costly), score(group)], [1000, 5000, 1750])

    def test_the_frozen_program_runs_with_cold_caches_and_is_woken(self):
        rows = self.results(built(SOURCE / "test/program1/program.c"), *QUICK)
        self.assertEqual([row["benchrun"]["label"] for row in rows], ["cold; flushed", "resumed", "kept"])

    def test_a_google_benchmark_program_through_the_runner_and_by_hand(self):
        drop_in = BUILD / "libexec/benchrun/drop-in"
        source = SOURCE / "test/fresh_system/project/hash_benchmark.cpp"
        program = built(source, f"-I{drop_in}/include", f"-L{drop_in}/lib", "-lbenchmark_main", "-lbenchmark")
        self.assertGreater(score(self.result(program, *QUICK)), 0)
        flags = ["--benchmark_format=json", "--benchmark_min_time=0.01s"]
        done = self.execute(program, *flags, env={"BENCHRUN_RUNNER": str(BENCHRUN)})
        self.assertEqual(strict_json(done.stdout)["benchmarks"][0]["name"], "hash")

    def test_the_sampling_profiler_finds_the_function(self):
        program = built(SUITE, *FORMS["program"])
        self.benchrun(program, "churns", "-f", 1, "-wi", 0, "-i", 1, "-r", "500ms", "-prof", "stack:dir=out")
        (stacks,) = self.folder.glob("out/*.folded")
        self.assertIn("churn(unsigned int)", stacks.read_text())


class Comparisons(Case):
    def test_threads_and_exceptions_run_in_layouts(self):
        for flags in FORMS.values():
            path = built(SUITE, *flags)
            done = self.benchrun("compare", path, path, "throws", *BRIEF, "-rf", "json", "-rff", "-", status=None)
            self.assertIn(done.returncode, (0, 3), done.stderr)
            (row,) = strict_json(done.stdout)["comparisons"]
            self.assertGreaterEqual(row["layouts"], 4)

    def test_a_change_gets_its_verdict_over_layouts(self):
        base, new = built(SUITE, *FORMS["program"]), built(SUITE, *FORMS["program"], "-DROUNDS=150")
        (row,) = self.results("compare", base, new, "reports", *BRIEF, status=3)["comparisons"]
        self.assertEqual(row["verdict"], "slower")
        self.assertAlmostEqual(row["change"], 0.5)
        self.assertGreaterEqual(row["layouts"], 4)

    def test_rows_that_cannot_be_watched_are_all_measured(self):
        base, new = built(SUITE, *FORMS["program"]), built(SUITE, *FORMS["program"], "-DROUNDS=150")
        done = self.benchrun("compare", "--affected", base, new, "throws", "reports", *BRIEF, "-rff", "-", status=3)
        self.assertIn("cannot be watched", done.stderr)
        rows = strict_json(done.stdout)["comparisons"]
        self.assertEqual([bool(row["pairs"]) for row in rows], [True, True])
