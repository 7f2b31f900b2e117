"""Every sample and ready-made plugin runs, and the course's checker can tell right from wrong."""

import os
import sys

from harness import BENCHRUN, BUILD, QUICK, SOURCE, Case

sys.path.insert(0, str(SOURCE / "scripts"))
from course.expectations import judge, stated_warnings
from course.lessons import read_course
from course.results import Result
from course.tally import WarningTally

SAMPLES = BUILD / "samples"
PLUGINS = BUILD / "plugins"
CHECK_COURSE = [sys.executable, "-B", SOURCE / "scripts" / "check-course"]


class Samples(Case):
    def test_all_run_together_and_each_measures_something(self):
        entries = self.results(f"{SAMPLES}/", f"{PLUGINS}/", "--smoke")
        measured = {
            os.path.basename(entry["benchrun"]["plugin"]["path"])
            for entry in entries
            if entry["primaryMetric"]["score"] != "NaN"
        }
        self.assertEqual(measured, {f"{lesson.name}.so" for lesson in read_course()} | {"machine.so", "stdlib.so"})

    def test_each_lesson_is_in_the_index_and_gives_a_command(self):
        index = (SOURCE / "samples" / "README.md").read_text()
        for lesson in read_course():
            with self.subTest(lesson.name):
                self.assertIn(f"({lesson.name}.c", index)
                self.assertTrue(lesson.steps)

    def test_the_script_of_lesson_37_reaches_an_answer(self):
        script = SOURCE / "samples" / "37_scripting.py"
        done = self.execute(sys.executable, script, BENCHRUN, SAMPLES / "37_scripting.so", *QUICK)
        self.assertRegex(done.stdout, r"(?s)tile 16: .*best tile: \d+\n$")

    def test_core_to_core_latency_skips_on_one_cpu(self):
        entry = self.result(PLUGINS / "machine.so", "Cores", "--pin", min(os.sched_getaffinity(0)), *QUICK)
        self.assertEqual(entry["benchrun"]["skipReason"], "needs two CPUs")

    def test_plugins_name_a_bad_parameter(self):
        for plugin, benchmark, name, value in [
            ("machine", "Clock.cost", "clock", "sundial"),
            ("machine", "Latency.load", "KiB", 0),
            ("stdlib", "Sorting.median", "order", "upward"),
            ("stdlib", "Allocation.churn", "size", 0),
        ]:
            with self.subTest(benchmark):
                entries = self.results(PLUGINS / f"{plugin}.so", benchmark, "-p", f"{name}={value}", *QUICK, status=1)
                self.assertIn(f"{name} must be", entries[0]["benchrun"]["failure"]["message"])


def result(name, forks, warnings=(), threads=1, **params):
    scores = [score for fork in forks for score in fork]
    return Result({
        "benchmark": f"Suite.{name}",
        "mode": "avgt",
        "threads": threads,
        "measurementBatchSize": 1,
        "params": params,
        "primaryMetric": {"score": sum(scores) / len(scores), "scoreUnit": "ns/op", "rawData": forks},
        "secondaryMetrics": {"raw-bytes.norm": {"score": 64, "scoreUnit": "B/s"}},
        "benchrun": {"opsPerInvocation": 1, "warnings": [{"id": warning} for warning in warnings]},
    })


class Checker(Case):
    steps = [
        [result("a", [[100]])],
        [
            result("a", [[1, 3], [4, 4]], ["at-baseline"]),
            result("b", [[10]], ["at-baseline", "not-steady"], size="1"),
            result("b", [[10, 20, 90]], threads=2, size="2"),
        ],
    ]

    def test_expectations_hold_or_not(self):
        for true, false in [
            ("a < 0.2 * b[size=1]", "a < 0.05 * b[size=1]"),
            ("a@1 > 99", "a > 99"),
            ("b[size=1] ~ 14", "b[size=1] ~ 16"),
            ("b[threads=2] = 20", "b[threads=2] = 21"),
            ("score(a) = 3", "a = 3"),
            ("fork_gap(a) = 4", "forks(a) = 4"),
            ("a:raw-bytes.norm = 640 / b[size=1]", "a:raw-bytes.norm = 1"),
            ("b[size=1] warns not-steady", "b warns not-steady"),
            ("b may warn not-steady", "a fails"),
        ]:
            self.assertTrue(judge(true, self.steps).holds, true)
            self.assertFalse(judge(false, self.steps).holds, false)

    def test_an_unclear_expectation_is_an_error(self):
        for expectation in ["b > 1", "c > 1", "b[size=3] may warn not-steady", "a is quick"]:
            with self.assertRaises(ValueError, msg=expectation):
                judge(expectation, self.steps)

    def test_warnings_are_counted_as_due_or_unearned(self):
        tally = WarningTally()
        for each in self.steps[-1]:
            tally.add(each, stated_warnings(each, ["a warns at-baseline", "b warns not-steady"], self.steps))
        self.assertEqual((tally.given.total(), tally.due.total()), (2, 3))
        costly = {"Suite.b[mode=avgt,threads=1,size=1]": 1}
        self.assertEqual(tally.unearned, {"at-baseline": costly})
        self.assertEqual(tally.real_work_at_baseline, costly)

    def test_it_checks_a_lesson_that_does_not_depend_on_time(self):
        self.assertIn("6 of 6 expectations held", self.execute(*CHECK_COURSE, 21, "--rounds", 2).stdout)
        self.assertIn("no lesson 99", self.execute(*CHECK_COURSE, 99, status=2).stderr)
