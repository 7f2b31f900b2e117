"""Comparing result files, and limits."""

import json

from harness import FAKE_CLOCK, Case, plugin, warning_ids
from result_files import entry, failed, metric

TIMED = [plugin("timed"), *FAKE_CLOCK, "-f", "1", "-wi", "0", "-i", "1", "-r", "1ms"]


def jmh_entry(fork_means, unit, time="1 s"):
    metric = {"score": sum(fork_means) / len(fork_means), "scoreUnit": unit, "rawData": [[mean] * 2 for mean in fork_means]}
    return {
        "benchmark": "a.B.c",
        "mode": "thrpt" if unit.startswith("ops") else "avgt",
        "threads": 1,
        "forks": len(fork_means),
        "warmupIterations": 1,
        "warmupTime": time,
        "measurementIterations": 2,
        "measurementTime": time,
        "primaryMetric": metric,
        "secondaryMetrics": {},
    }


def around(value, forks=5):
    return [value * (1 + (fork - forks // 2) / 1000) for fork in range(forks)]


class Files(Case):
    def row(self, base, new, *arguments, **options):
        for name, run in (("base.json", base), ("new.json", new)):
            (self.folder / name).write_text(json.dumps([run]))
        (row,) = self.results("compare", "base.json", "new.json", *arguments, **options)["comparisons"]
        return row

    def test_arithmetic_units_and_direction(self):
        cases = [
            ((2.2, "ns/op"), (2.9, "ns/op"), "slower", 0.318),
            ((900, "us/op"), (1.1, "ms/op"), "slower", 0.222),
            ((100, "ops/s"), (50, "ops/s"), "slower", 1),
            ((100, "ops/s"), (0.2, "ops/ms"), "faster", -0.5),
            ((5, "ns/op"), (5, "ns/op"), "same", 0),
            ((0, "ns/op"), (0, "ns/op"), "same", 0),
        ]
        for (before, old_unit), (after, new_unit), verdict, change in cases:
            for spread in (around, lambda value: [value] * 3):
                with self.subTest(before=before, after=after):
                    row = self.row(jmh_entry(spread(before), old_unit), jmh_entry(spread(after), new_unit), status=3 if verdict == "slower" else 0)
                    self.assertEqual((row["verdict"], round(row["change"], 3)), (verdict, change))
                    self.assertNotIn("NaN", row["changeConfidence"])

    def test_no_verdict_below_three_forks(self):
        sides = jmh_entry([1, 1], "ns/op"), jmh_entry(around(9), "ns/op")
        row = self.row(*sides, status=2)
        self.assertEqual(row["verdict"], "unresolved")
        self.assertIn("at least 3 forks", row["note"])
        self.row(*sides, "--fail-on", "unresolved", status=3)
        self.row(*sides, "--fail-on", "none")

    def test_a_noisy_row_says_how_it_leans_and_the_table_that_the_method_is_weaker(self):
        row = self.row(jmh_entry([9, 10, 11], "ns/op"), jmh_entry([9.8, 10.8, 11.8], "ns/op"))
        self.assertRegex(row["note"], r"leans slower; about -f \d+ would settle it")
        self.assertIn("weaker", self.benchrun("compare", "base.json", "new.json").stdout)
        self.assert_refused(["compare", "base.json", "new.json", "--budget", "1s"], "does not apply to result files")
        self.assert_refused(["compare", "base.json", plugin("timed")], "two of a kind")

    def test_other_hosts_settings_and_barriers_are_flagged(self):
        base = self.result(*TIMED, "Timed.tenMs", "-t", 1)
        base["benchrun"]["warnings"] = []
        self.assertEqual(self.row(base, base, status=2)["warnings"], [])
        new = json.loads(json.dumps(base))
        new["measurementTime"] = "2 s"
        new["benchrun"]["host"]["cpu"] = "another"
        new["benchrun"]["plugin"]["barrierVersion"] += 1
        found = [warning["id"] for warning in self.row(base, new, status=2)["warnings"]]
        self.assertEqual(found, ["different-hosts", "different-settings", "different-barriers"])

    def test_nothing_but_memory_is_judged_across_cpus(self):
        def verdicts(cpu, status):
            for name, host, cost in ("base.json", "A", 100), ("new.json", cpu, 110):
                units = {"icount.norm": "#/op", "alloc.rate.norm": "B/op"}
                counts = {label: metric([[cost]] * 3, unit) for label, unit in units.items()}
                run = entry("a", [[cost]] * 3, secondaryMetrics=counts, extras={"version": "1", "host": {"cpu": host}})
                (self.folder / name).write_text(json.dumps([run]))
            self.benchrun("compare", "base.json", "new.json", "--metric", "icount.norm", status=status)
            rows = self.results("compare", "base.json", "new.json", "--metric", "icount.norm", "--metric", "alloc.rate.norm", status=3)
            return {row.get("metric") for row in rows["comparisons"] if row["verdict"] == "slower"}

        self.assertEqual(verdicts("A", 3), {None, "icount.norm", "alloc.rate.norm"})
        self.assertEqual(verdicts("B", 2), {"alloc.rate.norm"})

    def test_threads_that_had_fewer_cpus_get_no_verdict(self):
        def side(cost, **host):
            return entry("a", [[cost]] * 3, threads=4, extras={"version": "1", "host": host})

        self.row(side(1, cpus=4), side(2, cpus=8), status=3)
        for host in {"cpus": 2}, {"cpus": 8, "cpuQuota": 2}:
            self.assertIn("more CPUs on one side", self.row(side(1, cpus=4), side(2, **host), status=2)["note"])

    def test_nor_does_a_parallel_command(self):
        def side(cost, cpu_ns, cpus):
            extras = {"version": "1", "host": {"cpus": cpus}, "cpuNsPerOp": cpu_ns, "plugin": {"compiler": "whole command"}}
            return entry("a", [[cost]] * 3, extras=extras)

        self.assertIn("more CPUs on one side", self.row(side(100, 800, 8), side(400, 800, 2), status=2)["note"])
        self.row(side(100, 100, 8), side(400, 400, 2), status=3)

    def metric_row(self, base, new, label, status=0):
        for name, run in ("base.json", base), ("new.json", new):
            (self.folder / name).write_text(json.dumps([run]))
        rows = self.results("compare", "base.json", "new.json", "--metric", label, status=status)["comparisons"]
        return next(row for row in rows if row.get("metric") == label)

    def test_a_metric_on_one_side_is_not_checked(self):
        bare, rich = entry("a", [[5]] * 3), entry("a", [[5]] * 3, secondaryMetrics={"m": metric([[8]] * 3, "B/op")})
        for base, new in (bare, rich), (rich, bare):
            row = self.metric_row(base, new, "m", status=2)
            self.assertEqual((row["scoreUnit"], row["note"]), ("B/op", "no verdict: only one side has this metric"))

    def test_costs_of_jmh_are_compared_per_operation(self):
        def side(time, rate, count, noise):
            costs = {
                "gc.alloc.rate": metric([[rate] * 2] * 3, "MB/sec"),
                "gc.count": metric([[count] * 2] * 3, "counts", score=6 * count),
                "gc.alloc.rate.norm": metric([[noise] * 2] * 3, "B/op"),
            }
            return {**jmh_entry([time] * 3, "ns/op"), "secondaryMetrics": costs}

        base = side(100, 1000, 10, 5e-5)
        for label in base["secondaryMetrics"]:
            self.assertEqual(self.metric_row(base, side(50, 2000, 20, 6e-5), label)["verdict"], "same", label)
            self.assertEqual(self.metric_row(base, side(100, 2000, 20, 16), label, status=3)["verdict"], "slower", label)

    def test_a_file_for_google_benchmarks_tools_keeps_the_cpu_and_the_gaps(self):
        def converted(name, status=0, **extras):
            (self.folder / "in.json").write_text(json.dumps([entry("a", [[5]] * 3, extras={"version": "1", **extras})]))
            self.benchrun("report", "in.json", "-rff", f"{name}.gbench.json", status=status)
            return f"{name}.gbench.json"

        done = self.benchrun("compare", converted("a", host={"cpu": "A"}), converted("b", host={"cpu": "B"}), status=2)
        self.assertIn("different kinds of CPU", done.stderr)
        self.assertNotIn("kernel )", done.stdout)
        for gap in {"shard": {"index": 1, "count": 2}}, {"warnings": [{"id": "unfinished", "message": "cut"}]}:
            part = converted("part", status=2, **gap)
            self.benchrun("compare", "a.gbench.json", part, status=2)
            self.benchrun("report", part, status=2)

    def test_no_ratio_across_cpus(self):
        rows = [entry(name, extras={"version": "1", "host": {"cpu": name}}) for name in ("a", "b")]
        (self.folder / "in.json").write_text(json.dumps(rows))
        ratio = self.results("report", "in.json", "--baseline", "a")[1]["benchrun"]["ratio"]
        self.assertEqual((ratio["value"], ratio["note"]), ("NaN", "its baseline is from another kind of CPU"))

    def test_a_dashboard_gets_no_partial_score(self):
        (self.folder / "in.json").write_text(json.dumps([entry("a"), failed("b", "boom", [[1]])]))
        self.benchrun("report", "in.json", "-rff", "out.dashboard.json", status=1)
        self.assertEqual([row["benchmark"] for row in json.loads((self.folder / "out.dashboard.json").read_text())], ["a"])

    def test_time_that_other_work_took_is_no_regression(self):
        def disturbed(cost, cpu_ns):
            return entry("a", [[cost]] * 3, extras={"cpuNsPerOp": cpu_ns, "warnings": [{"id": "noisy-host", "message": "busy"}]})

        calm = entry("a", [[100]] * 3)
        self.assertEqual(self.row(calm, disturbed(150, 99), status=2)["verdict"], "unresolved")
        self.assertEqual(self.row(calm, disturbed(450, 300), status=3)["verdict"], "slower")

    def test_the_warnings_of_each_run_are_shown(self):
        sound = jmh_entry(around(1), "ns/op")
        debug = {**sound, "benchrun": {"formatVersion": 1, "warnings": [{"id": "unoptimized-build", "message": "no -O"}]}}
        self.assertEqual(self.row(debug, sound)["warnings"], [{"id": "unoptimized-build", "message": "base: no -O"}])

    def test_an_added_benchmark_that_failed_fails_the_comparison(self):
        (self.folder / "base.json").write_text(json.dumps([entry("a")]))
        (self.folder / "new.json").write_text(json.dumps([entry("a"), failed("b", "out of luck")]))
        self.assertIn("out of luck", self.benchrun("compare", "base.json", "new.json", status=1).stderr)

    def test_options_for_the_sides_neither_hide_the_new_file_nor_choose_nothing(self):
        def side(score, value):
            return {**jmh_entry(around(score), "ns/op"), "params": {"k": value}}

        sides = ["--base-param", "k=x", "--new-param", "k=y"]
        self.assertEqual(self.row(side(1, "x"), side(2, "y"), *sides, status=3)["verdict"], "slower")
        self.assert_refused(["compare", "base.json", *sides], "no run has k=y")
        self.assert_refused(["compare", "base.json", "new.json", "-p", "j=1"], "no run has a parameter 'j'")
        (self.folder / "new.json").write_text("[]")
        self.assert_refused(["compare", "base.json", "new.json"], "new.json holds no results")


class Limits(Case):
    def limited(self, text, *arguments, encoding="utf-8", **options):
        (self.folder / "limits").write_bytes(text.encode(encoding))
        return self.benchrun(*TIMED, *arguments, "--limits", "limits", **options)

    def test_bounds_on_scores_and_secondaries(self):
        for line, status in (
            ("Timed.bytes <= 1.1us", 0),
            ("Timed.bytes <= 900 ns/op", 3),
            ("bytes >= 2 us", 3),
            ("Timed.bytes bytes >= 3.5 GiB/s", 0),
            ("Timed.bytes bytes >= 4.1 GB/s", 3),
            ("Timed.params ns=5 <= 12 ns", 0),
            ("Timed.params @mode=avgt @threads=1 <= 12 ns", 3),
        ):
            with self.subTest(line):
                self.limited(line, "bytes|params", status=status)

    def test_within_five_percent_warns(self):
        (self.folder / "limits").write_text("Timed.tenMs <= 10.4 ms")
        self.assertIn("near-limit", warning_ids(self.result(*TIMED, "tenMs", "--limits", "limits")))
        self.assertNotIn("near-limit", self.limited("Timed.tenMs <= 10.6 ms", "tenMs").stdout)

    def test_a_row_in_another_unit_does_not_escape_silently(self):
        modes = ["tenMs", "-bm", "avgt,thrpt"]
        self.assertIn("limit-unchecked", self.limited("tenMs <= 1 s", *modes).stdout)
        self.assertNotIn("limit-unchecked", self.limited("tenMs <= 1 s\ntenMs >= 1 ops/s", *modes).stdout)

    def test_a_report_has_the_status_of_a_run_that_exceeded_a_limit(self):
        self.limited("tenMs <= 1 ms", "tenMs", "-rff", "r.json", status=3)
        self.benchrun("report", "r.json", status=3)
        (self.folder / "limits").write_text("tenMs <= 1 s")
        self.benchrun("report", "r.json", "--limits", "limits")

    def test_files_as_people_save_them(self):
        text = "# budget\r\n\r\n\tTimed.bytes\u00a0<=\u00a00.9 \u00b5s  # measured on Monday\r\n"
        for encoding in ("utf-8-sig", "utf-16"):
            self.assertIn("limits:3 asks for at most 0.9", self.limited(text, "bytes", encoding=encoding, status=3).stderr)
        self.assertIn(r"limits:3: the byte \xa0 in column 13 is not UTF-8", self.limited(text, encoding="cp1252", status=2).stderr)

    def test_mistakes_are_found_before_measuring(self):
        for text, cause in (
            ("Timed.tenMss <= 1 s", "limits:1: the limit on 'Timed.tenMss' matches nothing"),
            ("Timed.tenMs size=3 <= 1 s", "matches nothing"),
            ("Timed.tenMs >= 5 ops/s", "the result's is 'ns/op'"),
            ("Timed.tenMs <= 5", "the result's is 'ns/op'"),
            ("Timed.tenMs <= 1,5 s", "decimal point"),
            ("\nTimed.tenMs 5 ms", "limits:2"),
            ("Timed.bytes <= 1 s", "none of the limits"),
            ("# nothing", "holds no limit"),
        ):
            with self.subTest(text):
                done = self.limited(text, "tenMs", status=2)
                self.assertIn(cause, done.stderr)
                self.assertEqual(done.stdout, "")

    def test_a_missing_metric_is_an_error_but_results_are_kept(self):
        done = self.limited("tenMs alloc.count.norm <= 0 #/op", "tenMs", "-rff", "r.json", status=2)
        self.assertIn("no metric 'alloc.count.norm'", done.stderr)
        self.assertTrue((self.folder / "r.json").exists())

    def test_a_limit_on_a_full_name_does_not_spill_onto_longer_ones(self):
        (self.folder / "limits").write_text("Name.sort <= 0 ns\nName.sortStable <= 1 hr")
        self.benchrun(plugin("names"), "Name.sortStable", "--limits", "limits")

    def test_a_first_file_passes_its_own_results_and_catches_worse_ones(self):
        chosen = ["params|sized|tenMs", "-bm", "avgt,thrpt"]
        self.benchrun(*TIMED, *chosen, "-opi", 2, "-rff", "r.json")
        self.assert_refused(["limits", "r.json", "-o", "./r.json"], "already an input")
        text = self.benchrun("limits", "r.json").stdout
        self.assertIn("Timed.tenMs @mode=thrpt >= 160 ops/s\n", text)
        self.assertIn('"Timed.sized<double>" @mode=avgt <= 5 ns/op\n', text)
        self.limited(text, *chosen, "-opi", 2)
        self.benchrun("report", "r.json", "--limits", "limits")
        self.assertEqual(self.limited(text, *chosen, status=3).stderr.count("limit exceeded"), 18)
