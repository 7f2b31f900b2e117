"""hyperfine's files, alone and beside those of exec."""

from commands import FakeTimeCase
from harness import score, warning_ids
from result_files import ReportCase

SPREAD = (0.999, 1, 1.001, 1, 1)


def command(text, seconds, **more):
    times = [seconds * factor for factor in SPREAD]
    return {"command": text, "mean": seconds, "user": seconds / 2, "system": 0, "times": times, **more}


def with_peak(text, mebibytes):
    return command(text, 0.1, memory_usage_byte=[mebibytes << 20] * 5)


def version_2(text, seconds, exit_code=0, **more):
    def run(factor):
        return {
            "time_wall_clock": {"value": seconds * factor, "unit": "second"},
            "time_user": {"value": seconds / 2, "unit": "second"},
            "memory_peak_resident": {"value": 3 << 20, "unit": "byte"},
            "instructions": {"value": 5000},
            "exit_code": exit_code,
        }

    return {"command": text, "measurements": [run(factor) for factor in SPREAD], **more}


class Files(ReportCase):
    def file(self, name, *entries, **more):
        return self.save({"results": entries, **more}, name)

    def compared(self, base, new, *arguments, **options):
        rows = self.results("compare", self.file("a.json", *base), self.file("b.json", *new), *arguments, **options)
        return {(row["benchmark"], row.get("metric", "")): row for row in rows["comparisons"]}


class Reading(Files):
    def test_times_parameters_and_memory(self):
        rich = command("sort 8", 0.25, parameters={"n": "8"}, exit_codes=[0, 1, 139, 0, 0], memory_usage_byte=[3 << 20] * 5)
        rows = self.by_name("report", self.file("h.json", rich, command("ls", 0.5), command("ls", 0.5), {"command": "old", "mean": 2}))
        self.assertCountEqual(rows, ["sort 8", "ls", "ls #2", "old"])
        row = rows["sort 8"]
        self.assertAlmostEqual(score(row), 2.5e8, delta=1)
        self.assertEqual((row["params"], score(row, "user"), score(row, "peak.rss")), ({"n": "8"}, 1.25e8, 3))
        self.assertEqual((row["benchrun"]["label"], warning_ids(row)), ("exit status 0 or 1 or 139", ["statuses-differ"]))
        self.assertEqual(score(rows["old"]), 2e9)

    def test_version_2(self):
        entries = version_2("pack -3", 0.25, parameters={"level": {"value": "3"}}), version_2("ls", 0.5, 2, name="list")
        rows = self.by_name("report", self.file("h.json", *entries, schema_version=2, metadata={"hyperfine_version": "2.0.0"}))
        self.assertAlmostEqual(score(rows["pack -3"]), 2.5e8, delta=1)
        self.assertEqual((rows["pack -3"]["params"], rows["list"]["benchrun"]["label"]), ({"level": "3"}, "exit status 2"))
        self.assertEqual([score(rows["list"], label) for label in ("user", "peak.rss", "instructions")], [2.5e8, 3, 5000])
        self.assert_refused(["report", self.file("h.json", *entries, schema_version=3)], "newer benchrun")

    def test_a_scan_has_the_names_that_exec_gives_it(self):
        for templates, values in (
            (["sleep {n}"], ["0.01", "0.02"]),
            (["gzip -{n} file1", "xz -T1 -{n} 1"], ["1", "10"]),
            (["ls {n} a{n}"], ["", "-l"]),
        ):
            entries = [command(text.replace("{n}", n), 0.1, parameters={"n": n}) for n in values for text in templates]
            rows = self.results("report", self.file("h.json", *entries))
            self.assertCountEqual([row["benchmark"] for row in rows], templates * 2)
        named = command("one", 0.1, parameters={"n": "1"}), command("two", 0.1, parameters={"n": "2"})
        self.assertCountEqual(self.by_name("report", self.file("h.json", *named)), ["one", "two"])

    def test_a_bad_file_is_refused_with_the_place(self):
        self.assert_refused(["report", self.file("h.json", command("ls", -1))], "times[0]")
        self.assert_refused(["report", self.file("h.json", {"mean": 1})], "command")
        self.assert_refused(["report", self.save(b"command,mean,stddev\nls,1,0\n")], "hyperfine's CSV", "--export-json")


class Comparing(Files):
    def test_two_files_or_two_commands_of_one(self):
        self.assertAlmostEqual(self.compared([command("ls", 0.1)], [version_2("ls", 0.11)], status=3)["ls", ""]["change"], 0.1)
        both = self.file("c.json", command("old", 0.2), command("new", 0.1))
        self.assertEqual(self.results("compare", both, "--base", "old", "--new", "new")["comparisons"][0]["verdict"], "faster")

    def test_a_time_of_zero_counts_as_any_other(self):
        row = self.compared([command("ls", 0.002)], [command("ls", 0, times=[0] + [0.006] * 199)], status=3)["ls", ""]
        self.assertAlmostEqual(row["change"], 1.985)
        row = self.compared([command("ls", 0)], [command("ls", 0, times=[0, 0, 0, 0, 1e-5])], status=2)["ls", ""]
        self.assertEqual(row["verdict"], "unresolved")

    def test_runs_that_fail_on_one_side_are_no_gain(self):
        sound, broken = command("ls", 0.1, exit_codes=[0] * 5), command("ls", 0.01, exit_codes=[1] * 5)
        flaky = command("ls", 0.01, exit_codes=[0, 1, 1, 1, 1])
        for base, new, verdict, status in (
            (sound, broken, "failed", 1),
            (sound, flaky, "failed", 1),
            (broken, sound, "unresolved", 2),
            (flaky, sound, "unresolved", 2),
            (command("ls", 0.2, exit_codes=[1] * 5), sound, "failed", 0),
            (command("ls", 0.1, exit_codes=[0, 0, 0, 0, 1]), sound, "unresolved", 2),
            (broken, broken, "same", 0),
            (flaky, flaky, "unresolved", 2),
        ):
            self.assertEqual(self.compared([base], [new], status=status)["ls", ""]["verdict"], verdict)
        self.benchrun("report", self.file("h.json", broken), "-rff", "converted.json")
        self.benchrun("compare", self.file("a.json", sound), "converted.json", status=1)

    def test_a_missing_or_crashed_command_is_not_the_same_and_statuses_show(self):
        for code, verdict, status in (1, "same", 0), (127, "failed", 1), (139, "failed", 1), (255, "same", 0):
            side = [command("ls", 0.1, exit_codes=[code] * 5)]
            row = self.compared(side, side, status=status)["ls", ""]
            self.assertEqual(row["verdict"], verdict)
            self.assertIn(f"exit status {code}", row["note"])
        added = self.file("b.json", command("ls", 0.1), command("gone", 0.1, exit_codes=[127] * 5))
        self.assertIn("exit status 127", self.benchrun("compare", self.file("a.json", command("ls", 0.1)), added).stdout)

    def test_a_scan_pairs_with_its_commands_written_out(self):
        scan = [command(f"sleep {t}", t, parameters={"t": str(t)}) for t in (1, 2)]
        plain = [command(f"sleep {t}", 3 * t) for t in (1, 2)]
        for base, new, verdict, status in (scan, plain, "slower", 3), (plain, scan, "faster", 0):
            rows = self.results("compare", self.file("a.json", *base), self.file("b.json", *new), status=status)["comparisons"]
            self.assertEqual([row["verdict"] for row in rows], [verdict] * 2)

    def test_more_runs_are_not_advised_for_a_mean(self):
        side = [command("ls", 0.1)]
        self.assertIn("only the mean", self.compared(side, side, "--metric", "user", status=2)["ls", "user"]["note"])

    def test_a_peak_that_an_earlier_command_set_gets_no_verdict(self):
        def verdicts(base, new, status):
            sides = ([with_peak(*each) for each in zip(("big", "small"), peaks)] for peaks in (base, new))
            rows = self.compared(*sides, "--metric", "peak.rss", status=status)
            return rows["big", "peak.rss"]["verdict"], rows["small", "peak.rss"]["verdict"]

        self.assertEqual(verdicts((100, 100), (100, 100), 2), ("same", "unresolved"))
        self.assertEqual(verdicts((100, 100), (100, 200), 2), ("same", "unresolved"))
        self.assertEqual(verdicts((100, 150), (100, 200), 3), ("same", "slower"))
        self.assertEqual(verdicts((100, 2), (100, 60), 3), ("same", "slower"))

    def test_advice_names_an_option_of_hyperfine(self):
        sides = ([command("ls", 0, times=times)] for times in ([9, 10, 11], [9.8, 10.8, 11.8]))
        self.assertRegex(self.compared(*sides)["ls", ""]["note"], r"about --runs \d+ would")


class BesideExec(FakeTimeCase, Files):
    def test_a_scan_pairs_with_ours_and_a_value_can_be_the_baseline(self):
        scan = [command(f"spend {n}", n / 1e6, parameters={"n": str(n)}) for n in (1000, 2000)]
        self.benchrun("exec", "spend {n}", "-p", "n=1000,2000", "-i", "3", "-rff", "ours.json")
        for entries in scan, scan[:1]:
            rows = self.results("compare", self.file("h.json", *entries), "ours.json", "--fail-on", "none")["comparisons"]
            self.assertEqual([round(row["change"], 6) for row in rows], [0] * len(entries))
        ranked = self.results("report", self.file("h.json", *scan), "--baseline", "n=1000")
        self.assertEqual([round(row["benchrun"]["ratio"]["value"], 6) for row in ranked], [1, 2])

    def test_advice_under_exec_can_be_followed(self):
        self.assertIn("it takes -i 3", self.benchrun("exec", "spend 1000", "spend 2000", "-i", "2").stdout)

    def test_an_empty_value_is_no_argument_unless_it_is_quoted(self):
        for shell in [], ["--shell", "sh"]:
            self.benchrun("exec", *shell, """printf '<%s>' {v} a{v} "{v}" '{v}'""", "-p", "v=", "-i", "1", "--command-output", "./log")
            self.assertEqual((self.folder / "log").read_text(), "<a><><>")
