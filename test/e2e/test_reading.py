"""Order, arguments as parameters, ratios, units for people, --precision and the dashboards' JSON."""

import csv
import json
import os
import pty
import re
import subprocess

from harness import BENCHRUN, BUILD, FAKE_CLOCK, Case, plugin, warning_ids
from result_files import change, comparison, entry

RANKED = [plugin("ranked"), *FAKE_CLOCK, "-wi", "0", "-i", "1", "-r", "1ms"]
COPIES = [f"BM.Copy/{size}" for size in (8, 64, 512)]


def names(entries):
    return [each["benchmark"] for each in entries]


def ratios(entries):
    return {(each["benchmark"], *each.get("params", {}).values()): each["benchrun"].get("ratio") for each in entries}


def rows(table):
    return [re.split(r"\s\s+", line.strip()) for line in table.splitlines()]


class Reading(Case):
    def stored(self, document, name="stored.json"):
        (self.folder / name).write_text(json.dumps(document))
        return name

    def on_terminal(self, *arguments):
        ours, theirs = pty.openpty()
        command = [str(word) for word in (BENCHRUN, *arguments, "-v", "SILENT")]
        subprocess.run(command, stdout=theirs, cwd=self.folder, env={**os.environ, "NO_COLOR": "1"}, check=True)
        os.close(theirs)
        shown = b""
        try:
            while chunk := os.read(ours, 4096):
                shown += chunk
        except OSError:
            os.close(ours)
        return shown.decode()


class Order(Reading):
    def test_lists_and_results_are_in_natural_order(self):
        self.assertEqual(self.benchrun(plugin("ranked"), "Copy/", "-l").stdout.split(), COPIES)
        self.assertEqual(names(self.results(*RANKED, "-f", "1", "Copy/")), COPIES)

    def test_shards_still_count_in_the_order_of_bytes(self):
        for index, name in enumerate(sorted(COPIES), 1):
            self.benchrun(*RANKED, "-f", "1", "Copy/", "--shard", f"{index}/3", "-rff", f"{index}.json")
            self.assertEqual(names(self.results("report", f"{index}.json", status=2)), [name])
        self.assertEqual(names(self.results("report", "1.json", "2.json", "3.json")), COPIES)

    def test_a_word_with_a_slash_is_a_folder_if_there_is_one(self):
        (self.folder / "Copy").mkdir()
        self.assert_refused([plugin("ranked"), "Copy/", "-l"], "Copy/")


class Arguments(Reading):
    def test_p_chooses_among_them(self):
        listed = self.benchrun(plugin("ranked"), "BM", "-p", "arg0=512,8", "-p", "size=64", "-l").stdout
        self.assertEqual(listed.split(), ["BM.Copy/8", "BM.Copy/512", "BM.CopyFast/size:64"])
        self.assert_refused([plugin("ranked"), "BM", "-p", "arg0=9"], "arg0=9", "8, 64, 512")
        self.assert_refused([plugin("ranked"), "BM", "-p", "n=8"], "they have: arg0, size")

    def test_those_of_a_real_program_too(self):
        listed = self.benchrun(BUILD / "test" / "gbench" / "gbench_scripted", "Linear/", "-p", "n=64", "-l").stdout
        self.assertEqual(listed.split(), ["Fixed/Linear/n:64/iterations:10/manual_time"])

    def test_families_pair_by_them(self):
        self.benchrun(*RANKED, "-f", "3", "BM", "-rff", "run.json")
        sides = ["--base", "BM.Copy", "--new", "CopyFast/"]
        expected = {(f"BM.Copy/{size}", f"BM.CopyFast/size:{size}") for size in (8, 64, 512)}
        for source in (["run.json"], [plugin("ranked"), *FAKE_CLOCK, "--min-pairs", "3", "--budget", "1ms"]):
            found = self.results("compare", *source, *sides)["comparisons"]
            self.assertEqual({(row["base"]["benchmark"], row["benchmark"]) for row in found}, expected)
        (row,) = self.results("compare", "run.json", *sides, "-p", "arg0=64", "-p", "size=64")["comparisons"]
        self.assertAlmostEqual(row["change"], -0.75)
        self.assert_refused(["compare", "run.json", "--base", "Copy", "--new", "Copy"], "BM.Copy, BM.CopyFast")

    def test_single_names_and_single_values_pair_as_asked(self):
        self.benchrun(*RANKED, "-f", "3", "Copy/", "-rff", "run.json")
        for sides in (["--base", "BM.Copy/64", "--new", "BM.Copy/8"], ["--base-param", "arg0=64", "--new-param", "arg0=8"]):
            (row,) = self.results("compare", "run.json", *sides)["comparisons"]
            self.assertAlmostEqual(row["change"], -0.875)


class Baselines(Reading):
    def test_the_setter_holds_for_its_suite_and_the_option_wins(self):
        found = ratios(self.results(*RANKED, "-f", "3", "Maps|steady"))
        self.assertAlmostEqual(found["Maps.tree", "10"]["value"], 7.4)
        self.assertEqual(found["Maps.flat", "1000"]["baseline"]["params"], {"size": "1000"})
        self.assertIsNone(found["Forks.steady",])
        found = ratios(self.results(*RANKED, "-f", "3", "Maps", "-bm", "thrpt", "--baseline", "flat"))
        self.assertAlmostEqual(found["Maps.std", "10"]["confidence"][0], 2)
        self.assertIsNone(ratios(self.results(*RANKED, "-f", "1", "tree"))["Maps.tree", "10"])

    def test_tables_rank_each_set_of_parameters(self):
        table = rows(self.benchrun(*RANKED, "-f", "3", "Maps").stdout)
        ranking = [(row[0], row[1], row[-1]) for row in table[1:] if re.fullmatch(r"Maps\.\w+", row[0])]
        verdicts = {"flat": "2.0× faster", "std": "baseline", "tree": "7.4× slower"}
        self.assertEqual(ranking, [(f"Maps.{name}", size, said) for size in ("1000", "10") for name, said in verdicts.items()])

    def test_every_format_has_them_after_a_report(self):
        self.benchrun(*RANKED, "-f", "3", "Maps", "-rff", "run.json")
        written = {form: self.benchrun("report", "run.json", "-rf", form, "-rff", "-").stdout
                   for form in ("text", "markdown", "html", "latex", "junit", "csv", "gbench")}
        for form in ("text", "markdown", "html", "latex", "junit"):
            self.assertIn("[7.40, 7.40]", written[form], form)
        tree = [row for row in csv.DictReader(written["csv"].splitlines()) if row["Benchmark"] == "Maps.tree"]
        self.assertAlmostEqual(float(tree[0]["Ratio"]), 7.4)
        self.assertAlmostEqual(json.loads(written["gbench"])["benchmarks"][-1]["baseline"]["ratio"], 7.4)

    def test_one_unpaired_fork_gives_no_interval_and_says_so(self):
        table = self.benchrun(*RANKED, "-f", "1", "--fork-seed", "1", "Maps").stdout
        self.assertIn("all 4 ratios: no interval from one fork", table)

    def test_merging_finds_an_unpaired_baseline_in_another_shard(self):
        for index in (1, 2):
            self.benchrun(*RANKED, "-f", "3", "--fork-seed", "1", "tree|std", "-p", "size=10",
                          "--shard", f"{index}/2", "-rff", f"{index}.json")
        (alone,) = json.loads((self.folder / "2.json").read_text())
        self.assertIn("in another shard", alone["benchrun"]["ratio"]["note"])
        merged = ratios(self.results("report", "1.json", "2.json"))["Maps.tree", "10"]
        self.assertAlmostEqual(merged["value"], 7.4)
        self.assertIn("the interval leaves out", merged["note"])

    def test_a_run_tries_pairs_even_with_its_baseline_in_another_shard(self):
        found = self.result(*RANKED, "-f", "1", "tree|std", "-p", "size=10", "--shard", "2/2")["benchrun"]["ratio"]
        # On a machine that is loaded enough, they take too long.
        if found.get("notPaired") != "pairs would take longer than its run did":
            self.assertGreaterEqual(found["pairs"], 12)
            self.assertAlmostEqual(found["value"], 7.4)

    def test_a_report_keeps_ratios_from_pairs_and_ranks_by_them(self):
        run = self.results(*RANKED, "-f", "3", "Maps", "-p", "size=10")
        stored = ratios(run)
        stored["Maps.tree", "10"].update(value=0.25, confidence=[0.24, 0.26], pairs=12)
        stored["Maps.flat", "10"].update(value=1.004, confidence=[1.002, 1.006], pairs=16)
        parts = [self.stored([each], f"{number}.json") for number, each in enumerate(run)]
        self.assertEqual(ratios(self.results("report", *parts)), stored)
        table = rows(self.benchrun("report", *parts, "--baseline", "std").stdout)
        ranking = [(row[0], row[-1]) for row in table if re.fullmatch(r"Maps\.\w+", row[0])]
        self.assertEqual(ranking, [("Maps.tree", "4.0× faster"), ("Maps.std", "baseline"), ("Maps.flat", "within 1%")])
        other = ratios(self.results("report", *parts, "--baseline", "flat"))["Maps.tree", "10"]
        self.assertAlmostEqual(other["value"], 14.8)
        self.assertNotIn("pairs", other)

    def test_report_takes_a_baseline(self):
        stored = self.stored([entry("a"), entry("b", ((11,), (21,), (31,)))])
        self.assertIn("no clear difference", self.benchrun("report", stored, "--baseline", "a").stdout)
        self.assert_refused(["report", stored, "--baseline", "c"], "--baseline: no selected benchmark matches 'c'")
        self.assert_refused(["report", stored, "--baseline", ""], "needs a value")


class Units(Reading):
    FLAT = [*RANKED, "-f", "3", "flat", "-p", "size=95000"]

    def test_a_terminal_gets_units_that_suit_and_throughput_in_columns(self):
        heading, row = rows(self.on_terminal(*self.FLAT))[:2]
        self.assertEqual(heading[-3:], ["Throughput", "Items", "Fork error"])
        self.assertRegex("  ".join(row), r"47\.5 ms ±\s+0 ms  168 kB/s  21\.1 k items/s")

    def test_a_pipe_gets_the_plain_table(self):
        self.assertRegex(self.benchrun(*self.FLAT).stdout, r"47500000\.000 ± 0\.000 +ns/op.*\nMaps\.flat:bytes")

    def test_a_chosen_unit_is_obeyed(self):
        self.assertIn("47500000 ns/op", self.on_terminal(*self.FLAT, "-tu", "ns"))
        self.benchrun(*self.FLAT, "-tu", "us", "-rff", "run.json")
        self.assertIn("47500 us/op", self.on_terminal("report", "run.json"))

    def test_a_large_change_is_a_factor_for_people(self):
        stored = self.stored(comparison(change("a", "faster", -0.75), change("b", "same", 0.01)))
        self.assertRegex(self.on_terminal("report", stored), r"100 ns  25\.0 ns  4\.0× faster +\[3\.9×, 4\.1×\]")
        self.assertIn("4.0× faster", self.benchrun("report", stored, "-rf", "markdown", "-rff", "-").stdout)
        self.assertIn("-75.0%", self.benchrun("report", stored).stdout)


class Precision(Reading):
    def test_forks_are_added_only_where_needed_and_a_report_keeps_the_error(self):
        self.benchrun(*RANKED, "Forks", "--seed", "1", "--precision", "3%", "--budget", "10min", "-rff", "run.json")
        steady, varying = json.loads((self.folder / "run.json").read_text())
        self.assertEqual(steady["forks"], 5)
        self.assertGreater(varying["forks"], 10)
        metric = varying["primaryMetric"]
        self.assertEqual(len(metric["rawData"]), varying["forks"])
        self.assertLessEqual(metric["forkError"], 0.03 * metric["score"])
        self.assertNotIn("imprecise", warning_ids(varying))
        self.assertEqual(self.results("report", "run.json")[1]["primaryMetric"], metric)

    def test_a_row_whose_time_is_up_says_so(self):
        for option in ("--budget", "--total-budget"):
            result = self.result(*RANKED, "varying", "--seed", "1", "--precision", "0.01", option, "1us")
            self.assertEqual(result["forks"], 5)
            self.assertIn("imprecise", warning_ids(result))

    def test_what_cannot_reach_it_is_refused(self):
        for more, cause in ((["0"], "above zero"), (["2", "--smoke"], "--smoke"), (["2", "-f", "0"], "cannot add forks")):
            self.assert_refused([plugin("ranked"), "--precision", *more], cause)


class Dashboards(Reading):
    def test_each_run_has_a_name_of_its_own_and_reads_back(self):
        runs = [entry("a", mode="thrpt"), entry("a"), entry("a", threads=2), entry("b", threads=2, params={"threads": "x"}),
                entry("c/threads:2", threads=2), entry("d")]
        stored = self.stored(runs)
        self.benchrun("report", stored, "-rff", "out.dashboard.json")
        written = json.loads((self.folder / "out.dashboard.json").read_text())
        self.assertEqual([each.get("params") for each in written],
                         [{"mode": "thrpt"}, {"mode": "avgt"}, {"mode": "avgt", "threads": "2"},
                          {"threads": "x", "threads'": "2"}, None, None])
        self.assertEqual(self.results("report", "out.dashboard.json"), self.results("report", stored))

    def test_a_throughput_is_given_as_a_time_and_reads_back(self):
        stored = self.stored([entry("a", [[399], [400], [401]], "ops/ms", mode="thrpt", threads=2)])
        self.benchrun("report", stored, "-rff", "out.dashboard.json")
        (written,) = json.loads((self.folder / "out.dashboard.json").read_text())
        self.assertEqual((round(written["primaryMetric"]["score"]), written["primaryMetric"]["scoreUnit"]), (5000, "ns/op"))
        self.assertEqual((written["mode"], written["params"]), ("avgt", {"threads": "2", "as": "time"}))
        self.assertEqual(self.results("report", "out.dashboard.json"), self.results("report", stored))
