"""Google Benchmark's JSON, written and read."""

import json
import math
import unittest

from harness import BUILD, score, strict_json, warning_ids
from result_files import ReportCase, entry, metric

FEATURES = BUILD / "test" / "gbench" / "features.so"
REFERENCE = BUILD / "test" / "gbench" / "gbench_reference"
CURRENT = {"library_version": "v1.9.4", "json_schema_version": 1}


def repetitions(name, times, **more):
    common = {"name": name, "run_name": name, "run_type": "iteration", "iterations": 1000, "time_unit": "ns", **more}
    return [{**common, "repetition_index": i, "real_time": time, "cpu_time": time / 2} for i, time in enumerate(times)]


def aggregates(name, count, **values):
    common = {"run_name": name, "run_type": "aggregate", "iterations": count, "time_unit": "ns"}
    return [{**common, "name": f"{name}_{kind}", "aggregate_name": kind, "real_time": x, "cpu_time": x} for kind, x in values.items()]


def document(*lists, context=None):
    return {"context": CURRENT if context is None else context, "benchmarks": [row for rows in lists for row in rows]}


class Writing(ReportCase):
    def written(self, *rows):
        return strict_json(self.render("gbench", list(rows)))

    def test_each_fork_is_a_repetition_in_the_benchmarks_unit(self):
        *forks, mean = self.written(entry("a", unit="us/op", params={"n": "8"}, extras={"cpuNsPerOp": 2000}))["benchmarks"]
        self.assertEqual(
            [(fork["name"], fork["real_time"], round(fork["cpu_time"], 9), fork["time_unit"]) for fork in forks],
            [("a/n:8", 10, 1, "us"), ("a/n:8", 20, 2, "us"), ("a/n:8", 30, 3, "us")],
        )
        self.assertEqual((mean["name"], round(mean["real_time"], 9), mean["time_unit"]), ("a/n:8_mean", 20, "us"))

    def test_every_row_has_its_own_counters(self):
        raw = [[1, 3], [3, 5], [5, 7]]
        counters = {
            "bytes": metric(raw, "B/s"),
            "items": metric(raw, "items/s"),
            "name": metric(raw, "#"),
            "events": metric(raw, "#", score=24, total=True),
            "process_cpu_time": metric(raw),
        }
        rows = self.written(entry("a", [[8, 8]] * 3, secondaryMetrics=counters))["benchmarks"]
        for key in "bytes", "bytes_per_second", "items", "items_per_second", "counter.name", "cpu_time":
            self.assertEqual([row[key] for row in rows], [2, 4, 6, 4], key)
        self.assertEqual([row["events"] for row in rows], [4, 8, 12, 24])

    def test_throughput_becomes_the_time_of_one_thread(self):
        fork, _ = self.written(entry("a", [[400]], "ops/s", mode="thrpt", threads=4))["benchmarks"]
        self.assertEqual((fork["name"], fork["real_time"], fork["time_unit"]), ("a/mode:thrpt/threads:4", 1e7, "ns"))

    def test_no_throughput_is_an_error_and_not_a_time(self):
        written = self.written(entry("a", [[0]], "ops/s", mode="thrpt"))
        self.assertEqual([row["error_occurred"] for row in written["benchmarks"]], [True])
        self.assertEqual(written["context"]["caches"], [])

    def test_forks_read_back_as_forks(self):
        ours = entry("a", secondaryMetrics={"bytes": metric([[1], [2], [3]], "B/s")}, extras={"version": "1.0.0"})
        read = self.result("report", self.save(self.written(ours)))
        self.assertEqual((read["primaryMetric"]["rawData"], warning_ids(read)), ([[10], [20], [30]], []))
        self.assertEqual({label: m["scoreUnit"] for label, m in read["secondaryMetrics"].items()}, {"bytes": "B/s"})


class Reading(ReportCase):
    def read(self, *lists, context=None, status=0):
        self.benchrun("report", self.save(document(*lists, context=context)), "-rff", "out.json", status=status)
        return {row["benchmark"]: row for row in strict_json((self.folder / "out.json").read_text())}

    def test_repetitions_are_iterations_of_one_process(self):
        rows = repetitions("a/8", [1, 2, 6], time_unit="ms", bytes_per_second=5e9, hits=7, label="note")
        complexity = [{"name": "a_BigO", "run_name": "a", "big_o": "N"}, {"name": "a_RMS", "run_name": "a", "rms": 0.1}]
        (row,) = self.read(rows, aggregates("a/8", 3, mean=3e6, cv=0.5), complexity, context={**CURRENT, "commit": "abc"}).values()
        self.assertEqual((row["benchmark"], row["mode"], row["forks"], warning_ids(row)), ("a/8", "avgt", 1, ["one-process"]))
        self.assertEqual([row["primaryMetric"][key] for key in ("rawData", "scoreUnit", "forkError")], [[[1, 2, 6]], "ms/op", "NaN"])
        self.assertEqual((score(row, "bytes"), score(row, "hits")), (5e9, 7))
        self.assertEqual([row["benchrun"][key] for key in ("cpuNsPerOp", "label", "tags")], [1.5e6, "note", {"commit": "abc"}])

    def test_repetitions_of_a_program_of_ours_are_forks(self):
        (row,) = self.read(repetitions("a", [1, 2]), context={**CURRENT, "library_version": "v1.9.5+benchrun"}).values()
        self.assertEqual((row["primaryMetric"]["rawData"], warning_ids(row)), ([[1], [2]], []))

    def test_aggregates_alone_give_the_same_score_and_error(self):
        rows = self.read(repetitions("a", [9, 10, 11]), aggregates("b", 3, mean=10, median=10, stddev=1))
        for key in "score", "scoreError":
            self.assertAlmostEqual(rows["a"]["primaryMetric"][key], rows["b"]["primaryMetric"][key])

    def test_a_file_from_before_run_names(self):
        times = [("a", 1), ("a", 3), ("a_mean", 2), ("a_stddev", 1), ("a_max", 3), ("b_mean", 5), ("t/threads:4", 6), ("b_mean", 7)]
        rows = self.read([{"name": name, "iterations": 9, "real_time": time, "cpu_time": time, "threads": 7} for name, time in times], context={})
        self.assertEqual({name: score(row) for name, row in rows.items()}, {"a": 2, "b_mean": 5, "b_mean#2": 7, "t/threads:4": 24})
        self.assertEqual((rows["t/threads:4"]["threads"], score(rows["a"], "threads")), (4, 7))

    def test_the_score_is_the_time_of_one_call_in_every_version(self):
        for context, expected in ({}, 40), ({**CURRENT, "library_version": "v1.8.5"}, 40), (CURRENT, 10):
            (row,) = self.read(repetitions("a/threads:4", [10], threads=4), context=context).values()
            self.assertEqual((score(row), "time-of-one-call" in warning_ids(row)), (expected, expected == 40))

    def test_however_a_build_writes_its_version(self):
        for version, cpu_time, expected in ("1.8.5", 5, 40), ("1.9.0", 40, 10), ("", 40, 40), ("v0.0.0", 40, 40), ("", 10, 10):
            rows = [{**row, "cpu_time": cpu_time} for row in repetitions("a/threads:4", [10], threads=4)]
            (row,) = self.read(rows, context={**CURRENT, "library_version": version}).values()
            self.assertEqual(score(row), expected, version)

    def test_a_rate_agrees_with_the_score(self):
        rows = [{**row, "items_per_second": 1e9 / row["real_time"]} for row in repetitions("a", [1, 1, 10])]
        (row,) = self.read(rows).values()
        self.assertAlmostEqual(score(row) * score(row, "items") / 1e9, 1)

    def test_what_a_run_would_warn_of(self):
        context = {**CURRENT, "num_cpus": 2, "library_build_type": "debug"}
        (row,) = self.read(repetitions("a/threads:4", [10], threads=4), context=context).values()
        self.assertEqual(warning_ids(row), ["one-process", "unoptimized-build", "oversubscribed"])

    def test_its_other_formats_are_refused_for_what_they_are(self):
        context = "2026-01-01T10:00:00+00:00\nRunning ./bench\n"
        for start in "", context:
            csv = start + 'name,iterations,real_time,cpu_time,time_unit\n"a",10,1,1,ns\n'
            self.assert_refused(["report", self.save(csv.encode())], "Google Benchmark's CSV", "--benchmark_out_format=json")
        table = context + "Benchmark      Time             CPU   Iterations\n"
        self.assert_refused(["report", self.save(table.encode())], "Google Benchmark's table")

    def test_a_name_that_is_registered_twice(self):
        for first, second in ({"family_index": 0}, {"family_index": 1}), ({}, {}):
            rows = self.read(repetitions("a", [1, 1], **first), repetitions("a", [5, 5], **second))
            self.assertEqual({name: score(row) for name, row in rows.items()}, {"a": 1, "a#2": 5})

    def test_errors_and_skips(self):
        failed = repetitions("a", [0], error_occurred=True, error_message="no input")
        rows = self.read(failed, repetitions("b", [0], skipped=True, skip_message="no AVX"), status=1)
        self.assertEqual((rows["a"]["benchrun"]["failure"]["message"], score(rows["a"])), ("no input", "NaN"))
        self.assertEqual((rows["b"]["benchrun"]["skipReason"], score(rows["b"])), ("no AVX", "NaN"))

    def test_what_the_library_writes_that_is_not_json(self):
        name = 'a\\": NaN, \\'
        text = json.dumps(document(repetitions(name, [2], x=math.nan, y=-math.inf, z=math.inf, threads=1, again=8)))
        # Wherever a read ends, be it inside a word.
        for padding in range(2**16 - text.index("-Infinity") - 2, 2**16 - text.index("-Infinity") + 1):
            row = self.result("report", self.save((" " * padding + text.replace("again", "threads")).encode()))
            self.assertEqual((row["benchmark"], row["threads"]), (name, 1))
            self.assertEqual([score(row, label) for label in ("x", "y", "z", "threads")], ["NaN", "-INF", "+INF", 8])

    def test_a_fault_is_named_with_its_place(self):
        for content, cause in (
            (document([{"name": "a"}]), "benchmarks[0].real_time is missing"),
            (document(repetitions("a", [1], time_unit="days")), "benchmarks[0].time_unit"),
            (document(context={"json_schema_version": 2}), "newer benchrun"),
        ):
            self.assert_refused(["report", self.save(content)], cause)


class Comparing(ReportCase):
    def compared(self, base, new, status=0):
        self.benchrun("compare", self.save(base, "base.json"), self.save(new, "new.json"), "-rff", "out.json", status=status)
        (row,) = strict_json((self.folder / "out.json").read_text())["comparisons"]
        return row

    def steady(self, time, count=9):
        return document(repetitions("a", [time * (1 + i / 1e4) for i in range(count)]))

    def test_repetitions_settle_only_a_large_change(self):
        for time, verdict in (200, "slower"), (50, "faster"), (106, "unresolved"), (100, "unresolved"):
            row = self.compared(self.steady(100), self.steady(time), status=3 if verdict == "slower" else 0)
            self.assertEqual((row["verdict"], row["basis"]), (verdict, "repetitions"))
            self.assertAlmostEqual(row["change"], time / 100 - 1)
            self.assertIn("one process", row["note"])

    def test_one_repetition_settles_nothing(self):
        row = self.compared(self.steady(100, 1), self.steady(200, 1), status=2)
        self.assertEqual((row["verdict"], round(row["change"], 9)), ("unresolved", 1))
        self.assertIn("3 repetitions", row["note"])

    def test_aggregates_count_with_their_deviation(self):
        for deviation, verdict, status in (1, "slower", 3), (150, "unresolved", 2):
            new = document(aggregates("a", 5, mean=200, stddev=deviation))
            self.assertEqual(self.compared(self.steady(100), new, status)["verdict"], verdict)

    def test_other_caches_are_another_cpu(self):
        def on(size, time):
            return {**self.steady(time), "context": {**CURRENT, "caches": [{"type": "Data", "level": 1, "size": size}]}}

        self.assertIn("different kinds of CPU", self.compared(on(32768, 100), on(49152, 200), status=2)["note"])
        self.compared(on(32768, 100), on(32000, 200), status=3)

    def test_against_a_run_of_ours(self):
        row = self.compared(self.steady(100), [entry("a", [[0.2]] * 3, "us/op")], status=3)
        self.assertAlmostEqual(row["change"], 1, places=2)
        self.assertNotIn("different-settings", [warning["id"] for warning in row["warnings"]])


@unittest.skipUnless(REFERENCE.exists(), "needs Google Benchmark")
class AgainstTheRealLibrary(ReportCase):
    def test_one_source_gives_the_same_rows(self):
        chosen = "Counters|iterations:200000|OneName/size:1"
        self.execute(REFERENCE, f"--benchmark_filter={chosen}", "--benchmark_min_time=0.001", "--benchmark_out=theirs.json")
        self.benchrun(FEATURES, chosen, "-f", "1", "-wi", "0", "-i", "1", "-r", "1ms", "-rff", "ours.json", "-rff", "ours.gbench.json")
        self.benchrun("compare", "theirs.json", "ours.json", "-rff", "compared.json", status=2)
        theirs, ours, compared = (json.loads((self.folder / f"{name}.json").read_text()) for name in ("theirs", "ours.gbench", "compared"))
        self.assertEqual((compared["added"], compared["removed"], len(compared["comparisons"])), ([], [], 6))
        # These two report their own time, on one thread and on two.
        self.assertEqual([round(row["change"], 6) for row in compared["comparisons"] if "Counters" in row["benchmark"]], [0, 0])

        rows = {row["name"]: row for row in ours["benchmarks"]}
        for row in theirs["benchmarks"]:
            self.assertEqual(row.keys() - rows[row["name"]].keys(), {"family_index", "per_family_instance_index"})
            self.assertEqual(row["time_unit"], rows[row["name"]]["time_unit"])
        self.assertEqual(*([cache.keys() for cache in side["context"]["caches"]] for side in (ours, theirs)))
