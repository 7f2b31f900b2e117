"""Each warning fires where it is earned, and not beside it."""

import os

from harness import FAKE_CLOCK, QUICK, Case, plugin, unsanitized, warning_ids

SUSPECT = [plugin("suspect"), *FAKE_CLOCK, "-wi", "0", "-r", "5ms"]
WORK = """
#include <benchrun/benchrun.hpp>
BENCHRUN_SUITE(S, suite) { suite.add("work", [] { benchrun::consume_cpu(1000); }); }
"""

# Under the fake clock an empty loop takes no time, so this one says what it costs.
BASELINE = """
#include <benchrun/abi.h>
void fake_clock_spend(int64_t ns);
static void run(benchrun_context* c, void* ns) {
  for (uint64_t n = 0; (n = c->next_batch(c, n));) fake_clock_spend(n * (intptr_t)ns);
}
#define COSTING(title, ns) &(benchrun_benchmark){sizeof(benchrun_benchmark), title, run, (void*)ns}
static const benchrun_plugin plugin = {sizeof plugin, BENCHRUN_ABI_VERSION,
  BENCHRUN_LIST(benchrun_benchmark, COSTING("deleted", 110), COSTING("cheap", 200)), .baseline = COSTING("empty", 100)};
const benchrun_plugin* benchrun_manifest(const benchrun_host* host) { return (void)host, &plugin; }
"""


class Warnings(Case):
    def warned(self, *arguments, **options):
        # A folder of its own, or tests that run beside this one would be "another benchrun".
        entries = self.results(*arguments, env={"TMPDIR": str(self.folder)}, **options)
        return {entry["benchmark"]: warning_ids(entry) for entry in entries if warning_ids(entry)}

    def test_scores_that_misbehave(self):
        self.assertEqual(
            self.warned(*SUSPECT, "-e", "robbed"),
            {
                "Suspect.grows": ["not-steady"],
                "Suspect.coldStart": ["not-steady"],
                "Suspect.lucky": ["forks-disagree"],
                "Suspect.looksUp": ["timed-param-lookup"],
                "Suspect.flat": ["flat-size"],
            },
        )

    def test_time_lost_to_other_work(self):
        self.assertEqual(self.warned(*SUSPECT, "robbed", "-i", 40, "-f", 1), {"Suspect.robbed": ["noisy-host"]})

    def test_the_clock_dominates_only_short_spans(self):
        costly_clock = [*SUSPECT, "tiny|steady", "-f", 1, "--env", "FAKE_CLOCK_READ_NS=25"]
        self.assertEqual(self.warned(*costly_clock, "-bm", "sample"), {"Suspect.tiny": ["timer-bound"]})
        self.assertEqual(self.warned(*costly_clock, "-bm", "sample", "-bs", 100), {})
        self.assertEqual(self.warned(*costly_clock, "-bm", "avgt"), {})

    def test_at_baseline(self):
        library = self.compile_plugin("baseline", BASELINE, compiler="gcc", suffix=".c")
        self.assertEqual(self.warned(library, *FAKE_CLOCK, "-f", 1), {"deleted": ["at-baseline"]})

    def test_more_threads_than_cpus(self):
        one_cpu = [*SUSPECT, "steady", "-f", 1, "--pin", min(os.sched_getaffinity(0))]
        self.assertEqual(self.warned(*one_cpu, "-t", 2), {"Suspect.steady": ["oversubscribed"]})

    def test_builds_that_are_not_for_measuring(self):
        self.assertIn("unoptimized-build", self.warned(self.compile_plugin("slow", WORK, "-O0"), *QUICK)["S.work"])

    @unsanitized("the library and the sanitizer both replace malloc")
    def test_an_allocator_that_is_linked_but_not_in_use(self):
        source = """#include <stddef.h>
            void* __libc_malloc(size_t);
            __attribute__((visibility("default"))) void* malloc(size_t n) { return __libc_malloc(n); }"""
        allocator = self.compile_plugin("liballoc", source, compiler="gcc", suffix=".c")
        library = self.compile_plugin("linked", WORK, "-Wl,--no-as-needed", allocator)
        self.assertIn(f"--preload {allocator}", self.benchrun(library, *QUICK).stdout)
        self.assertNotIn("inactive-allocator", self.benchrun(library, *QUICK, "--preload", allocator).stdout)

    def test_strict_fails_only_a_run_with_warnings(self):
        self.assertEqual(self.warned(*SUSPECT, "steady", "--strict"), {})
        self.assertEqual(list(self.warned(*SUSPECT, "grows", "--strict", status=1)), ["Suspect.grows"])
