"""Profilers see the threads and processes that a benchmark starts."""

import os
import re
import unittest

from harness import BENCHRUN, Case, plugin, score, strict_json, unsanitized, warning_ids
from test_profiler_counters import report, without_perf

PROCESS = plugin("profiled_process")
# Each call uses 2 ms of CPU time itself. Elsewhere it uses 6 ms and 100 page faults.
CALLS = ["-bm", "ss", "-f", "1", "-wi", "0", "-bs", "10", "-opi", "10"]
EARLY = ["--env", "EARLY_SERVER=1"]
THREADS = "pool|early|lazy|brief"
# A fault of the harness between two of its readings is taken off.
LEAST_FAULTS = 99
SLOWER = "a sanitizer's own threads and pages would count"
HAS_TRAPS = tuple(map(int, re.findall(r"\d+", os.uname().release)[:2])) >= (6, 1)


def has_perf(case):
    return "perfnorm" not in case.benchrun("-lprof").stdout.partition("Unavailable")[2]


@unsanitized(SLOWER)
class Counters(Case):
    def assert_between(self, value, least, most):
        self.assertTrue(least <= value <= most, f"{value} is not from {least} to {most}")

    def test_cpu_time_and_faults_cover_threads_and_children(self):
        entries = self.by_name(PROCESS, f"{THREADS}|deaf|child|server", *CALLS, *EARLY, "-prof", "rusage")
        self.assertEqual(len(entries), 7)
        for name, entry in entries.items():
            with self.subTest(name):
                self.assert_between(score(entry, "rusage.cpu.norm"), 7.9e6, 14e6)
                self.assert_between(score(entry, "rusage.faults.minor.norm"), LEAST_FAULTS, 190)
        self.assertIn("leaves out its child processes", report(entries["Process.child"], "rusage"))

    def test_so_does_the_cpu_time_of_a_plain_run(self):
        for name, entry in self.by_name(PROCESS, "pool|brief|child|server", *CALLS).items():
            with self.subTest(name):
                self.assert_between(entry["benchrun"]["cpuNsPerOp"], 7.8e6, 14e6)

    def test_several_benchmark_threads_each_have_their_pool_counted_once(self):
        entry = self.result(PROCESS, "pool", *CALLS, "-t", "2", "-prof", "rusage")
        self.assert_between(score(entry, "rusage.cpu.norm"), 7.8e6, 12e6)
        self.assert_between(score(entry, "rusage.faults.minor.norm"), LEAST_FAULTS, 110)
        self.assertIn("With several benchmark threads", report(entry, "rusage"))

    def test_what_a_pool_does_for_fixtures_is_left_out(self):
        entry = self.result(PROCESS, "fixtures", *CALLS, "-prof", "rusage")
        self.assert_between(score(entry, "rusage.cpu.norm"), 1.9e6, 4e6)
        self.assertLess(score(entry, "rusage.faults.minor.norm"), 5)
        self.assertEqual(entry["benchrun"]["cpuNsPerOp"], "NaN")

    def test_the_threads_of_the_harness_are_left_out(self):
        entry = self.result(PROCESS, "alone", *CALLS, "-t", "3", "-prof", "rusage", "-prof", "pauses:period=50")
        self.assert_between(score(entry, "rusage.cpu.norm"), 1.9e6, 4e6)
        self.assertLess(score(entry, "rusage.switches.voluntary.norm"), 1)
        self.assertNotIn("profiles", entry["benchrun"])

    def test_perf_events_cover_them_and_the_kernels_faults(self):
        if not has_perf(self):
            self.skipTest("perf_event_open is denied")
        events = ["-prof", "perfnorm:events=task-clock,page-faults"]
        entries = self.by_name(PROCESS, f"{THREADS}|child|server|kernelFaults|fixtures", *CALLS, *EARLY, *events)
        self.assert_between(score(entries.pop("Process.kernelFaults"), "page-faults"), 64, 66)
        self.assertLess(score(entries.pop("Process.fixtures"), "page-faults"), 5)
        for name, entry in entries.items():
            with self.subTest(name):
                # This clock runs on while the hypervisor has the CPU, so there is no upper bound.
                self.assertGreater(score(entry, "task-clock"), 7.5e6)
                self.assert_between(score(entry, "page-faults"), LEAST_FAULTS, 190)


@unsanitized(SLOWER)
class Sampling(Case):
    def sample(self, pattern, *more, iterations=3, command=(BENCHRUN,)):
        arguments = [PROCESS, pattern, *CALLS, "-i", iterations, *more, "-prof", "stack", "-rf", "json", "-rff", "-"]
        return strict_json(self.execute(*command, *arguments).stdout)

    def assert_sees_threads(self, entries):
        for entry in entries:
            with self.subTest(entry["benchmark"]):
                (share,) = re.findall(r"% +([\d.]+)%  process::elsewhere\(\)", report(entry, "stack"))
                self.assertAlmostEqual(float(share), 75, delta=15)
                self.assertNotIn("profile-incomplete", warning_ids(entry))

    def test_threads_that_are_there_before_the_calls(self):
        self.assert_sees_threads(self.sample("pool|early", *EARLY))

    def test_the_same_where_perf_is_denied(self):
        self.assert_sees_threads(self.sample("pool", iterations=15, command=without_perf(self)))

    @unittest.skipUnless(HAS_TRAPS, "needs Linux 6.1")
    def test_threads_that_start_within_a_call(self):
        if not has_perf(self):
            self.skipTest("perf_event_open is denied")
        self.assert_sees_threads(self.sample("lazy|brief"))

    def test_what_a_pool_does_for_fixtures_is_left_out(self):
        (entry,) = self.sample("fixtures")
        self.assertIn("in_caller", report(entry, "stack"))
        self.assertNotIn("elsewhere", report(entry, "stack"))

    def test_what_cannot_be_sampled_is_said_on_the_row(self):
        entries = {entry["benchmark"]: entry["benchrun"]["warnings"] for entry in self.sample("deaf|child")}
        for name, place in ("Process.child", "child processes"), ("Process.deaf", "threads that .* block signals"):
            (message,) = [warning["message"] for warning in entries[name] if warning["id"] == "profile-incomplete"]
            self.assertRegex(message, rf"[6-8]\d% of the CPU time was in {place}")

    def test_a_comparison_points_to_explain(self):
        self.assert_refused(["compare", PROCESS, PROCESS, "-prof", "stack"], "--explain")
