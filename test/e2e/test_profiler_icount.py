"""Instructions, as Valgrind counts them."""

import re
import shutil
import unittest
from pathlib import Path

from harness import INCLUDE, QUICK, Case, plugin, score, unsanitized, warning_ids
from test_profiler_counters import report

COUNTED = plugin("counted")
ICOUNT = [*QUICK, "-prof", "icount"]
HAS_AVX512 = "avx512f" in Path("/proc/cpuinfo").read_text()

GOOGLE_PROGRAM = """
#include <benchmark/benchmark.h>
#define NOPS(count) asm volatile(".rept " #count "\\n nop\\n .endr")
static void plain(benchmark::State& state) {
  NOPS(5000);
  for (auto _ : state) NOPS(100);
}
static void paused(benchmark::State& state) {
  for (auto _ : state) {
    state.PauseTiming();
    NOPS(5000);
    state.ResumeTiming();
    NOPS(100);
  }
}
static void knows_count(benchmark::State& state) {
  benchmark::DoNotOptimize(static_cast<long>(state.max_iterations));
  for (auto _ : state) NOPS(100);
}
BENCHMARK(plain);
BENCHMARK(paused);
BENCHMARK(knows_count);
BENCHMARK_MAIN();
"""


def count(entry):
    return score(entry, "icount.norm")


def icount_warnings(entry):
    return {w["id"]: w["message"] for w in entry["benchrun"]["warnings"] if w["id"].startswith("icount")}


def part_of(entry, function):
    (number,) = re.findall(rf"(?m)^ +([\d,.]+) +[\d.]+%  {re.escape(function)}$", report(entry, "icount"))
    return float(number.replace(",", ""))


@unittest.skipUnless(shutil.which("valgrind"), "needs Valgrind")
@unsanitized("Valgrind cannot run a sanitizer")
class Counting(Case):
    def test_a_known_count_is_exact_whatever_surrounds_it(self):
        for name, entry in self.by_name(COUNTED, "plain|fixtures|fresh|threadedFixture", *ICOUNT).items():
            with self.subTest(name):
                self.assertAlmostEqual(count(entry), 100, delta=0.01)
                self.assertEqual(entry["secondaryMetrics"]["icount.norm"]["scoreError"], 0)
                self.assertEqual(icount_warnings(entry), {})

    def test_in_other_modes_and_on_several_threads(self):
        for more, expected in (["-bm", "sample", "-t", "2"], 100), (["-bm", "ss", "-bs", "3", "-opi", "2"], 150):
            self.assertAlmostEqual(count(self.result(COUNTED, "plain", *ICOUNT, *more)), expected, delta=0.01)

    def test_functions_are_listed_also_those_of_other_threads(self):
        entries = self.by_name(COUNTED, "calls|thread$", *ICOUNT)
        self.assertAlmostEqual(part_of(entries["Counted.calls"], "counted::thousand()"), 2000, delta=2)
        self.assertAlmostEqual(part_of(entries["Counted.thread"], "counted::in_thread()"), 1000, delta=1)

    def test_calls_that_differ_are_counted_alike_in_every_run(self):
        first, second = (self.result(COUNTED, "uneven", *ICOUNT, "--seed", seed) for seed in (1, 2))
        self.assertEqual(count(first), count(second))
        self.assertAlmostEqual(part_of(first, "counted::thousand()"), 250, delta=0.3)

    def test_a_program_of_google_benchmark(self):
        (self.folder / "google.cpp").write_text(GOOGLE_PROGRAM)
        self.execute("g++", "-O2", INCLUDE, f"{INCLUDE}/benchrun/compat", "google.cpp", "-o", "google")
        entries = self.by_name("./google", *ICOUNT)
        # The loop is part of the function, where the compiler may give it one instruction more.
        self.assertIn(count(entries["plain"]), (100, 101))
        self.assertEqual(count(entries["knows_count"]), count(entries["plain"]))
        # The two calls that pause and resume are the body's own.
        self.assertAlmostEqual(count(entries["paused"]), 104, delta=4)

    def test_what_is_not_exact_or_not_counted_is_said(self):
        entries = self.by_name(COUNTED, "random|child", *ICOUNT)
        self.assertIn("4 forks counted from", icount_warnings(entries["Counted.random"])["icount-varies"])
        self.assertGreater(entries["Counted.random"]["secondaryMetrics"]["icount.norm"]["scoreError"], 0)
        self.assertIn("child processes", icount_warnings(entries["Counted.child"])["icount-incomplete"])

    @unittest.skipUnless(HAS_AVX512, "needs AVX-512")
    def test_avx512(self):
        (self.folder / "limits").write_text("needsAvx512 icount.norm <= 1e9 #/op\n")
        entries = self.by_name(COUNTED, "chooses|needsAvx512", *ICOUNT, "--limits", "limits", status=3)
        self.assertIn("counted::with_avx512()", icount_warnings(entries["Counted.chooses"])["icount-other-path"])
        lacking = entries["Counted.needsAvx512"]
        self.assertRegex(icount_warnings(lacking)["icount-failed"], r"in counted::with_avx512\(\), one of AVX-512")
        self.assertEqual(count(lacking), "NaN")
        self.assertGreater(score(lacking), 0)

    def test_a_comparison_needs_no_interval_and_keeps_limits(self):
        (self.folder / "limits").write_text("rounds icount.norm <= 50500 #/op\n")
        sides = ["compare", COUNTED, COUNTED, "rounds", "--base-env", "ROUNDS=50", "--new-env", "ROUNDS=52"]
        choices = ["-prof", "icount", "--metric", "icount.norm", "--budget", "1ms", "--min-pairs", "4"]
        rows = self.results(*sides, *choices, "--limits", "limits", status=3)["comparisons"]
        (row,) = [row for row in rows if row.get("metric") == "icount.norm"]
        self.assertEqual((row["verdict"], row["basis"]), ("slower", "exact"))
        self.assertAlmostEqual(row["change"], 0.04, delta=0.0001)
        self.assertEqual(row["changeConfidence"], [row["change"]] * 2)
        self.assertEqual(row["baseScore"] % 1, 0)  # entering the loop is not spread over the calls
        self.assertIn("limit-exceeded", [warning["id"] for row in rows for warning in row["warnings"]])

    def test_so_does_a_comparison_of_stored_counts(self):
        for rounds in 50, 52:
            self.benchrun(COUNTED, "rounds", *ICOUNT, "--env", f"ROUNDS={rounds}", "-rff", f"{rounds}.json")
        rows = self.results("compare", "50.json", "52.json", "--metric", "icount.norm", status=3)["comparisons"]
        self.assertEqual([row["verdict"] for row in rows if row["basis"] == "exact"], ["slower"])

    def test_scores_and_other_profilers_come_from_other_forks(self):
        entry = self.result(COUNTED, "plain", "-f", "3", "-wi", "0", "-r", "1ms", "-prof", "icount", "-prof", "alloc")
        self.assertEqual(len(entry["primaryMetric"]["rawData"]), 3)
        self.assertEqual((score(entry, "alloc.count.norm"), count(entry)), (0, 100))
        self.assertNotIn("unfinished", warning_ids(entry))


class Missing(Case):
    def test_without_valgrind_it_says_what_to_install(self):
        self.assert_refused([COUNTED, "-prof", "icount"], "apt install valgrind", env={"PATH": "/nonexistent"})
