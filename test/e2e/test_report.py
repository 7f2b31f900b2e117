"""Reading result files: JMH's, our stored ones, re-saved ones and bad ones."""

import csv
import gzip
import json
import math
import unittest

from harness import FAKE_CLOCK, SOURCE, memory_cap, plugin, score, strict_json
from result_files import ReportCase, change, comparison, entry, failed, metric

JMH_RESULTS = SOURCE.parent / "shared" / "jmh-results"
STATISTICS = ["score", "scoreError", "scoreConfidence", "scorePercentiles"]


def figures(measured):
    percentiles = [value for _, value in sorted(measured["scorePercentiles"].items())]
    return [float(x) for x in (measured["score"], measured["scoreError"], *measured["scoreConfidence"], *percentiles)]


@unittest.skipUnless(JMH_RESULTS.is_dir(), "needs result files written by JMH")
class JmhFiles(ReportCase):
    def setUp(self):
        super().setUp()
        self.files = sorted(JMH_RESULTS.glob("*.json"))
        self.assertTrue(self.files)

    def test_primary_statistics_come_from_the_raw_data_alone(self):
        for path in self.files:
            blanked = json.loads(path.read_text())
            for row in blanked:
                row["primaryMetric"].update(dict.fromkeys(STATISTICS))
            ours, theirs = self.results("report", self.save(blanked)), json.loads(path.read_text())
            self.assertEqual(len(ours), len(theirs))
            for our, their in zip(ours, theirs):
                for got, wanted in zip(figures(our["primaryMetric"]), figures(their["primaryMetric"])):
                    both_nan = math.isnan(got) and math.isnan(wanted)
                    self.assertTrue(both_nan or math.isclose(got, wanted, rel_tol=1e-6), (path.name, got, wanted))

    def test_the_table_and_json_give_every_figure(self):
        for path in self.files:
            lines = iter(self.benchrun("report", path).stdout.splitlines()[1:])
            for our, their in zip(self.results("report", path), json.loads(path.read_text())):
                self.assertEqual(our.get("params"), their.get("params"))
                for label, wanted in [("", their["primaryMetric"]), *their["secondaryMetrics"].items()]:
                    cells = next(lines).split()
                    self.assertEqual(cells[0], f"{their['benchmark']}:{label}".rstrip(":"))
                    self.assertIn(wanted["scoreUnit"], cells)
                    for value in {wanted["score"], wanted["scoreError"]} - {"NaN"}:
                        self.assertIn(f"{value:.3f}", cells)
                    if label:
                        self.assertLessEqual(wanted.items(), our["secondaryMetrics"][label].items())


class OwnFiles(ReportCase):
    def assert_holds(self, read, stored, place):
        """Later versions may add keys, and may differ in the last digits of what they recompute."""
        if isinstance(stored, dict):
            for key in stored.keys() - {"formatVersion"}:
                self.assert_holds(read.get(key), stored[key], f"{place}.{key}")
        elif isinstance(stored, list):
            self.assertEqual(len(read), len(stored), place)
            for i, item in enumerate(stored):
                self.assert_holds(read[i], item, f"{place}[{i}]")
        elif isinstance(stored, float):
            self.assertAlmostEqual(read, stored, delta=abs(stored) * 1e-9, msg=place)
        else:
            self.assertEqual(read, stored, place)

    def test_files_of_format_1_lose_nothing(self):
        # These two files stand for what users have saved: never write them again.
        for name in "run.json", "comparison.json":
            saved = (SOURCE / "test" / "e2e" / "format1" / name).read_bytes()
            self.assert_holds(strict_json(self.render("json", saved)), strict_json(saved), name)

    def test_files_of_later_releases_lose_nothing(self):
        # Nor these: one for each kind of result that a release added.
        files = sorted((SOURCE / "test" / "e2e").glob("format1.*/*.json"))
        self.assertEqual(len(files), 10)
        for path in files:
            with self.subTest(path.name):
                kind = "dashboard" if "dashboard" in path.name else "json"
                done = self.benchrun("report", path, "-rf", kind, "-rff", "-", "-rff", "page.html", status=None)
                self.assertIn(done.returncode, (0, 3), done.stderr)
                self.assert_holds(strict_json(done.stdout), strict_json(path.read_text(encoding="utf-8")), path.name)

    def test_a_report_gives_what_the_run_gave_in_every_format(self):
        extensions = "json", "txt", "csv", "scsv", "md", "tex", "html", "gbench.json"

        def outputs(stem):
            return [word for extension in extensions for word in ("-rff", f"{stem}.{extension}")]

        settings = [*FAKE_CLOCK, "-f", "3", "-wi", "1", "-i", "2", "-r", "10ms", "--tag", "a=1", "--tag", "b=2"]
        self.benchrun(plugin("format_mixed"), *settings, *outputs("run"), status=1)
        self.benchrun("report", "run.json", *outputs("report"), status=1)
        for extension in extensions:
            run, report = ((self.folder / f"{stem}.{extension}").read_text() for stem in ("run", "report"))
            self.assertIn("Mixed.counted", run)
            self.assertEqual(report, run, extension)


class Reading(ReportCase):
    def test_the_worked_example(self):
        example = entry("a", [[101971.731, 101948.261, 101934.465]])
        primary = self.result("report", self.save([example]))["primaryMetric"]
        self.assertAlmostEqual(primary["score"], 101951.485, delta=1e-3)
        self.assertAlmostEqual(primary["scoreError"], 343.73, delta=5e-3)

    def test_counts_of_jmh_secondaries(self):
        interval = {"scoreConfidence": [1, 1]}
        secondaries = {
            "member": metric([[1, 1], [1, 1], []], **interval),
            "gc.time": metric([[4], [], [3]], "ms", **interval),
            "cycles": metric([[], [], []], "#/op", score=5),
            "pauses.p0.50": metric([[1, 1]], "ms"),
            "pauses.avg": metric([[1, 1], [1, 1]], "ms"),
            "stack": metric([], "---"),
        }
        rows = csv.DictReader(self.render("csv", [entry("a", secondaryMetrics=secondaries)]).splitlines())
        self.assertEqual(
            {row["Benchmark"][2:]: int(row["Samples"]) for row in rows},
            {"": 6, "member": 4, "gc.time": 6, "cycles": 3, "pauses.p0.50": 1, "pauses.avg": 1, "stack": 1},
        )

    def test_labels_of_old_jmh_get_their_present_spelling(self):
        labels = {
            "get·p0.99": "p0.99",
            "reader·p0.50": "reader:p0.50",
            "·gc.alloc.rate.norm": "gc.alloc.rate.norm",
            "·pauses.p0.99": "pauses.p0.99",
            "@gc.count.profiled": "gc.count",
            "@cycles": "cycles",
            "·taken": "·taken",
            "taken": "taken",
        }
        old = {"benchmark": "a.B.get", "mode": "sample", "primaryMetric": metric([], score=7.5)}
        old["secondaryMetrics"] = {label: metric([[i]]) for i, label in enumerate(labels)}
        read = self.result("report", self.save([old]))
        self.assertEqual([score(read, label) for label in labels.values()], list(range(len(labels))))
        ours = entry("a", secondaryMetrics={"@hits": metric([[2]])}, extras={"version": "1.0.0"})
        self.assertEqual(score(self.result("report", self.save([ours])), "@hits"), 2)

    def test_a_percentile_of_old_jmh_can_be_compared(self):
        for name, label, value in ("old.json", "get·p0.99", 10), ("new.json", "p0.99", 20):
            self.save([entry("a.B.get", [[5]] * 3, secondaryMetrics={label: metric([[value]] * 3)})], name)
        for label in "p0.99", "get·p0.99":
            self.assertIn("a.B.get:p0.99", self.benchrun("compare", "old.json", "new.json", "--metric", label, status=3).stdout)
            self.benchrun("report", "old.json", "--limits", self.save(f"a.B.get {label} <= 9 ns".encode(), "limits"), status=3)

    def test_files_saved_again_read_the_same(self):
        run = [entry("µ🙂", params={"a": "1", "b": "2"}, extras={"version": "1", "tags": {"x": "1", "y": "2"}})]
        for content in run, comparison(change("µ🙂", "same", 0.001)):
            text = self.render("json", content)
            backwards = json.loads(text, object_pairs_hook=lambda pairs: dict(reversed(pairs)))
            windows = text.replace("\n", "\r\n")
            marked = (f"\ufeff{windows}".encode(encoding) for encoding in ("utf-8", "utf-16-le", "utf-16-be"))
            for variant in backwards, windows.encode(), *marked:
                self.assertEqual(self.render("json", variant), text)

    def test_a_list_of_one_may_be_unwrapped(self):
        self.assertEqual(self.render("json", entry("a")), self.render("json", [entry("a")]))

    def test_unknown_keys_are_ignored(self):
        later = entry("a", extras={"later": [{"x": 1}]}, other=None)
        self.assertEqual(self.render("json", [later]), self.render("json", [entry("a")]))


class Command(ReportCase):
    def test_a_run_in_two_files_keeps_both_rows(self):
        files = self.save([entry("a", [[1]])], "one.json"), self.save([entry("a", [[3]])], "two.json")
        self.assertEqual([score(row) for row in self.results("report", *files)], [1, 3])
        self.assertIn("one row is from two.json", self.benchrun("report", *files).stdout)

    def test_the_exit_status_is_that_of_what_was_recorded(self):
        self.assertIn("SIGSEGV", self.benchrun("report", self.save([failed("a", "SIGSEGV")]), status=1).stdout)
        regression = comparison(change("a", "slower", 1))
        self.assertIn("slower", self.benchrun("report", self.save(regression), status=3).stdout)

    def test_the_output_may_be_an_input(self):
        self.benchrun("report", self.save([entry("a")]), self.save([entry("b")], "b.json"), "-rff", "in.json")
        self.assertEqual(list(self.by_name("report", "in.json")), ["a", "b"])

    def test_runs_and_comparisons_do_not_mix(self):
        files = self.save([entry("a")], "run.json"), self.save(comparison(), "compared.json")
        self.assert_refused(["report", *files], "compared.json holds a comparison")

    def test_a_format_without_comparisons_is_refused_before_anything_is_written(self):
        self.assert_refused(["report", self.save(comparison()), "-rff", "a.md", "-rff", "a.gbench.json"], "gbench")
        self.assertFalse((self.folder / "a.md").exists())


class Refusals(ReportCase):
    def refused(self, content, *causes):
        name = content if isinstance(content, str) else self.save(content)
        self.save(b"old", "kept.csv")
        command = ["report", name, "-rff", "kept.csv"]
        done = self.assert_refused(command, name, *causes, **memory_cap(256))
        self.assertLess(len(done.stderr), 500)
        self.assertEqual((self.folder / "kept.csv").read_text(), "old")

    def test_what_is_not_a_result_file(self):
        self.refused("absent.json", "No such file")
        self.refused(b"", "empty")
        self.refused(b'[\n{"benchmark": ', "not valid JSON", "line 2")
        self.refused(b"[][]", "not valid JSON")
        self.refused(b'"Benchmark","Mode"\r\n', "the CSV of benchrun or JMH")
        self.refused(b"2026 was a good year", "not valid JSON")
        self.refused(b"2026", "list of results")
        self.refused(gzip.compress(b"[]"), "not a text file")
        self.refused([1], "list of results")
        self.refused(b'[{"mode": "ss", "mode": "avgt"}]', '"mode" appears twice')

    def test_a_damaged_byte_in_a_name(self):
        whole = json.dumps([entry("sort")], indent=1).encode()
        for byte in b"\xff", b"\xe9", b"\x80", b"\x01":
            self.refused(whole.replace(b"sort", b"s" + byte + b"rt"), "line 3, column")
        self.assert_refused(["compare", self.save(whole, "whole.json"), "in.json"], "in.json", "line 3")
        self.refused(whole + b"\0]", "zero byte")
        self.refused(whole.decode().encode("utf-16-le"), "not a text file in UTF-8")

    def test_the_place_of_a_bad_value_is_named(self):
        self.refused([entry("a"), entry("b", mode="fast")], "[1].mode")
        self.refused([{"benchmark": "a", "mode": "ss"}], "[0].primaryMetric is missing")
        wrong = {**metric([]), "rawData": [[1], [2, "1,5"]]}
        self.refused([entry("a", primaryMetric=wrong)], '[0].primaryMetric.rawData[1][1] must be a number, not "1,5"')
        negative = metric([], rawDataHistogram=[[[[5, -1]]]])
        self.refused([entry("a", primaryMetric=negative)], "rawDataHistogram[0][0][0][1]")
        self.refused(comparison(change("a", "worse", 0)), "comparisons[0].verdict")

    def test_a_newer_format(self):
        self.refused([{"benchrun": {"formatVersion": 2}}], "formatVersion is 2", "newer")
        self.refused({"formatVersion": 2}, "formatVersion is 2", "newer")
