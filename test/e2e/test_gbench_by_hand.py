"""A Google Benchmark program that is started by hand, beside the same source built with the real library."""

import csv
import json
import math
import re
import signal
import unittest

from harness import BENCHRUN, BUILD, QUICK, Case, has_rates_per_thread, score

OURS = BUILD / "test" / "gbench" / "gbench_scripted"
THEIRS = BUILD / "test" / "gbench" / "gbench_scripted_reference"
SHORT = "--benchmark_min_time=0.002"
FIXED = "--benchmark_filter=^Fixed"
JSON = "--benchmark_format=json"


class ByHand(Case):
    def start(self, *arguments, program=OURS, env=None, status=0):
        return self.execute(program, *arguments, env={"BENCHRUN_RUNNER": str(BENCHRUN), **(env or {})}, status=status)

    def rows(self, *arguments):
        return json.loads(self.start(*arguments, JSON).stdout)["benchmarks"]


def without_cpu_time(table):
    return re.sub(r"(?m)^((?:\S+ +){2}\S+) +\S+ \S+ *", r"\1 CPU ", table)


def is_repeatable(row, key):
    """Whether a figure comes from manual time alone, and means the same in every version of the library."""
    if key in ("cpu_time", "cpu_coefficient", "rms") or (key == "real_time" and row["threads"] > 1):
        return False
    return "manual_time" in row["name"] or key not in ("iterations", "real_time", "bytes_per_second")


@unittest.skipUnless(THEIRS.exists(), "needs Google Benchmark")
class AgainstTheRealLibrary(ByHand):
    def both(self, *arguments, env=None):
        """Ours and theirs, which must end alike."""
        theirs = self.start(*arguments, program=THEIRS, env=env, status=None)
        return self.start(*arguments, env=env, status=theirs.returncode), theirs

    def assert_same_json(self, our_text, their_text):
        ours, theirs = json.loads(our_text), json.loads(their_text)
        self.assertLessEqual(set(theirs["context"]), set(ours["context"]))
        for key in set(theirs["context"]) - {"date", "executable", "load_avg", "mhz_per_cpu", "library_build_type"}:
            if key != "library_version":
                self.assertEqual(ours["context"][key], theirs["context"][key], key)
        self.assertEqual([list(row) for row in ours["benchmarks"]], [list(row) for row in theirs["benchmarks"]])
        self.assertTrue(ours["benchmarks"])
        for our_row, their_row in zip(ours["benchmarks"], theirs["benchmarks"]):
            if their_row["threads"] > 1 and has_rates_per_thread(theirs):
                continue
            for key, value in their_row.items():
                if not is_repeatable(their_row, key):
                    continue
                if isinstance(value, float) and math.isfinite(value):
                    # Their deviation of equal values is a rounding error.
                    slack = 1e-6 * abs(value) + (0.1 if their_row.get("aggregate_name") in ("stddev", "cv") else 0)
                    self.assertAlmostEqual(our_row[key], value, delta=slack, msg=(their_row["name"], key))
                else:
                    self.assertEqual(str(our_row[key]), str(value), (their_row["name"], key))

    def test_json_has_the_same_rows_keys_and_figures(self):
        for flags in (
            [],
            [FIXED, "--benchmark_repetitions=2"],
            ["--benchmark_filter=Counted", "--benchmark_repetitions=2", "--benchmark_report_aggregates_only"],
            ["--benchmark_filter=-Fixed|Timed", "--benchmark_time_unit=us", "--v=0"],
            ["--benchmark_filter=Timed", "--benchmark_min_warmup_time=0.001", "--benchmark_context=a=1,b=2"],
            ["--benchmark_filter=Hidden|Repeated", "--benchmark_display_aggregates_only=yes"],
            ["--benchmark_filter=Repeated", "--benchmark_report_aggregates_only=off"],
            ["--way", "--memory", "--benchmark_filter=Fixed/Twice"],
        ):
            with self.subTest(flags=flags):
                ours, theirs = self.both(*flags, SHORT, JSON)
                self.assert_same_json(ours.stdout, theirs.stdout)

    def test_variables_are_defaults_for_the_flags(self):
        variables = {
            "BENCHMARK_FILTER": "Counted",
            "BENCHMARK_FORMAT": "json",
            "BENCHMARK_REPETITIONS": "5",
            "BENCHMARK_TIME_UNIT": "ms",
            "BENCHMARK_CONTEXT": "set=outside",
            "BENCHMARK_MIN_WARMUP_TIME": "soon",
        }
        ours, theirs = self.both("--benchmark_repetitions=2", env=variables)
        self.assert_same_json(ours.stdout, theirs.stdout)
        self.assertIn("BENCHMARK_MIN_WARMUP_TIME is ignored", ours.stderr)

    def test_the_console_is_the_same_to_the_column(self):
        for flags in (
            [FIXED],
            [FIXED, "--benchmark_counters_tabular=true"],
            ["--benchmark_filter=Hidden|Repeated", "--benchmark_color=false"],
            ["--way", "--collect", FIXED],
        ):
            with self.subTest(flags=flags):
                ours, theirs = (re.sub(r"(?m)^\S+_stddev .*$", "", done.stdout) for done in self.both(*flags))
                self.assertEqual(without_cpu_time(ours), without_cpu_time(theirs))
                self.assertEqual(*([len(line) for line in text.splitlines()] for text in (ours, theirs)))

    def test_csv_has_the_same_cells(self):
        ours, theirs = (list(csv.reader(done.stdout.splitlines())) for done in self.both(FIXED, "--benchmark_format=csv"))
        for rows in ours, theirs:
            # The CPU time; and the RMS, which later versions than 1.7 divide by the time unit.
            for row in rows:
                del row[2 if row[0].endswith("_RMS") else 3 : 4]
        self.assertEqual(ours, theirs)

    def test_the_file_has_its_own_format_and_rows(self):
        flags = ["--benchmark_filter=Hidden", "--benchmark_format=csv"]
        self.start(*flags, "--benchmark_out=theirs.json", program=THEIRS)
        shown = self.start(*flags, "--benchmark_out=ours.json").stdout
        self.assert_same_json(*((self.folder / name).read_text() for name in ("ours.json", "theirs.json")))
        self.assertEqual(len(shown.splitlines()), 1 + 4)
        self.start(*flags, "--benchmark_out=table", "--benchmark_out_format=console")
        self.assertRegex((self.folder / "table").read_text(), r"(?s)Run on \(.*manual_time_median +12000 ns")

    def test_interleaving_keeps_the_rows(self):
        flags = [FIXED, "--benchmark_repetitions=2", "--benchmark_enable_random_interleaving", JSON]
        ours, theirs = (json.loads(done.stdout)["benchmarks"] for done in self.both(*flags))
        self.assertCountEqual([row["name"] for row in ours], [row["name"] for row in theirs])

    def test_lists_and_bad_flags_print_the_same_and_end_alike(self):
        for flags in (
            ["--benchmark_list_tests"],
            ["--benchmark_list_tests=1", "--benchmark_filter=-n:[0-9]{2}/"],
            ["--benchmark_list_tests=true", "--benchmark_filter=all"],
            ["--benchmark_filter=Nothing"],
            ["--benchmark_filter=("],
            ["--benchmark_filter"],
            ["--benchmark_repetitions=many"],
            ["--benchmark_min_warmup_time=long"],
            ["--benchmark_context=novalue"],
            ["--benchmark_unknown=1"],
            ["word"],
            ["--benchmark_out=no/such/folder.json"],
        ):
            with self.subTest(flags=flags):
                ours, theirs = self.both(*flags)
                self.assertEqual(ours.stdout, theirs.stdout)
                for phrase in ("unrecognized command-line flag", "Failed to match", "Could not compile", "invalid file"):
                    self.assertEqual(phrase in ours.stderr, phrase in theirs.stderr, phrase)

    def test_the_help_has_their_flags(self):
        for flag in ("--help", "--benchmark_format=xml", "--benchmark_time_unit=h", "--benchmark_color="):
            ours, theirs = (set(re.findall(r"\[--\w+", done.stdout)) for done in self.both(flag))
            self.assertGreater(len(theirs), 10)
            self.assertLessEqual(theirs, ours)

    def test_a_benchmark_that_dies_ends_the_program_alike(self):
        for how, status in (("abort", -signal.SIGABRT), ("throw", -signal.SIGABRT), ("exit", 7)):
            ours, _ = self.both("--way", f"--fatal={how}", "--benchmark_filter=Fatal", JSON)
            self.assertEqual(ours.returncode, status)
            self.assertTrue(json.loads(ours.stdout)["benchmarks"][0]["error_occurred"])


class Alone(ByHand):
    def test_a_bad_minimum_time_is_refused(self):
        self.assertIn("--benchmark_min_time takes", self.start("--benchmark_min_time=long", status=1).stderr)

    def test_flags_that_came_after_version_1_7(self):
        counts = [row["iterations"] for row in self.rows("--benchmark_filter=Timed|Counted", "--benchmark_min_time=7x")]
        self.assertEqual(counts, [10, 20, 7, 7])
        rows = self.rows("--benchmark_filter=Repeated|Timed", "--benchmark_dry_run")
        self.assertEqual([row["iterations"] for row in rows], [1, 1, 1])
        self.assertEqual(len(self.rows("--benchmark_filter=Timed/real", "--benchmark_min_time=0.001s")), 1)
        self.assertEqual(self.rows("--benchmark_filter=Refused", "--benchmark_list_tests"), [{"name": "Fixed/Refused"}])

    def test_each_repetition_is_a_fork_that_starts_as_the_program_did(self):
        (self.folder / "inner").mkdir()
        (self.folder / "inner" / "marker").touch()
        done = self.start("--way", "--folder", "--benchmark_filter=InFolder|it's", "--benchmark_repetitions=3", JSON)
        self.assertEqual(len({row["label"] for row in json.loads(done.stdout)["benchmarks"][:3]}), 3)
        self.assertEqual(done.stderr.split()[::3], ["before", "inside", "inside", "inside", "after"])

    def test_a_second_call_measures_too(self):
        table = self.start("--way", "--twice", "--benchmark_filter=n:8/").stdout
        self.assertRegex(table, r"(?s)Fixed/Own/4\S+ +0.019 ms.*Fixed/Linear/n:8\S+ +67000 ns")

    def test_without_a_runner_it_can_list_but_not_measure(self):
        missing = {"BENCHRUN_RUNNER": str(self.folder / "missing")}
        self.assertIn("Timed", self.start("--benchmark_list_tests", env=missing).stdout)
        self.assertIn("set BENCHRUN_RUNNER", self.start(env=missing, status=2).stderr)

    def test_a_file_that_cannot_be_written_is_an_error(self):
        done = self.start("--benchmark_filter=Refused", "--benchmark_out=/dev/full", status=1)
        self.assertIn("cannot write /dev/full", done.stderr)

    def test_an_event_that_cannot_be_counted_is_refused(self):
        done = self.start("--benchmark_filter=Repeated", "--benchmark_perf_counters=MOODS", status=2)
        self.assertIn("moods", done.stderr)

    def test_colour_on_request(self):
        self.assertIn("\x1b[0;31mERROR OCCURRED", self.start("--benchmark_filter=Refused", "--benchmark_color=yes").stdout)

    def test_the_runner_takes_the_same_program(self):
        entry = self.result(OURS, "Fixed/Counted", *QUICK, "--", "--way", "--memory")
        self.assertAlmostEqual(score(entry), 1e6, delta=1e-3)
        self.assertEqual(score(entry, "allocs_per_iter"), 2.5)

    def test_under_the_runner_the_context_becomes_tags(self):
        self.assertEqual(self.result(OURS, "Fixed/Counted", *QUICK)["benchrun"]["tags"], {"from": "main"})
        tags = self.result(OURS, "Fixed/Counted", *QUICK, "--tag", "from=outside")["benchrun"]["tags"]
        self.assertEqual(tags, {"from": "outside", f"{OURS.resolve()}: from": "main"})

    def test_under_the_runner_main_never_sees_an_empty_reporter(self):
        done = self.benchrun(OURS, "Fixed/Counted", *QUICK, "--", "--way", "--collect")
        self.assertIn("A reporter has an effect only in a program that is started by hand", done.stderr)
