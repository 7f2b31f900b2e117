"""Whatever was to be checked, and was not, is never exit 0; and a saved document keeps its status."""

import json
import random

from harness import FAKE_CLOCK, Case, plugin, score, strict_json

OUTCOMES = plugin("outcomes")


def run(outcomes, forks=1):
    return [OUTCOMES, "--env", f"OUTCOMES={outcomes}", *FAKE_CLOCK, "-f", forks, "-wi", 0, "-i", 1, "-r", "1ms"]


def compare(base, new):
    sides = ["--base-env", f"OUTCOMES={base}", "--new-env", f"OUTCOMES={new}"]
    return ["compare", OUTCOMES, OUTCOMES, *sides, *FAKE_CLOCK, "--min-pairs", 3, "--budget", "1ms"]


class StatusCase(Case):
    def limits(self, text):
        (self.folder / "limits").write_text(text)
        return ["--limits", "limits"]

    def stored(self, base, new, *arguments):
        for name, outcomes in ("base.json", base), ("new.json", new):
            self.benchrun(*run(outcomes, forks=3), *arguments, "-rff", name, status=None)
        return ["compare", "base.json", "new.json"]


class Typos(StatusCase):
    def test_one_mistyped_pattern_of_two(self):
        both = "sort=1000,find=1000"
        for command in compare(both, both), self.stored(both, both):
            self.assert_refused([*command, "sort", "fnid"], "no benchmark on either side matches 'fnid'")
        self.assertIn("no benchmark matches 'fnid'", self.benchrun(*run(both), "sort", "fnid").stderr)

    def test_a_value_that_no_stored_row_has(self):
        self.benchrun(plugin("format_rows"), "first", "--smoke", "-rff", "r.json")
        self.assert_refused(["compare", "r.json", "r.json", "-p", "size=9,99"], "no run has size=99")

    def test_a_mistyped_metric_under_shard_but_not_one_of_another_shard(self):
        command = [*compare("a=1000,counted=1000", "a=1000,counted=1000"), "--shard", "1/2", "--metric"]
        self.assertIn("no benchmark has 'evnets'", self.benchrun(*command, "evnets", status=2).stderr)
        self.benchrun(*command, "events")


class Added(StatusCase):
    def test_one_that_aborts_fails_the_comparison_and_its_report(self):
        done = self.benchrun(*compare("a=1000", "a=1000,young=fail"), "-rff", "c.json", status=1)
        self.assertIn("S.young (avgt) is new, and failed", done.stderr)
        self.benchrun("report", "c.json", status=1)

    def test_they_are_measured_stored_and_held_to_limits(self):
        command = compare("a=1000", "a=1000,young=2000")
        (added,) = self.results(*command)["addedResults"]
        self.assertEqual((added["benchmark"], score(added)), ("S.young", 2000))
        self.assertIn("S.young (avgt): 2000.000 ns/op", self.benchrun(*command, *self.limits("S.young <= 3 us")).stdout)
        self.benchrun(*command, *self.limits("S.young <= 1 us"), status=3)


class Totals(StatusCase):
    def verdicts(self, *command):
        rows = self.results(*command, "--metric", "events")["comparisons"]
        return [(row.get("metric"), row["verdict"], row["scoreUnit"]) for row in rows]

    def test_an_event_in_each_call_is_compared_per_operation(self):
        wanted = [(None, "faster", "ns/op"), ("events", "same", "#/op")]
        self.assertEqual(self.verdicts(*compare("counted=2000", "counted=1000"), "-t", 2), wanted)
        self.assertEqual(self.verdicts(*self.stored("counted=2000", "counted=1000")), wanted)

    def test_likewise_in_files_that_do_not_say_which_metric_is_a_total(self):
        for mode in "avgt", "thrpt", "sample", "ss":
            command = self.stored("counted=2000", "counted=1000", "-bm", mode)
            for name in command[1:]:
                (row,) = strict_json((self.folder / name).read_text())
                del row["benchrun"]["forkOperations"], row["secondaryMetrics"]["events"]["total"]
                (self.folder / name).write_text(json.dumps([row]))
            self.assertIn(("events", "same", "#/op"), self.verdicts(*command), mode)


class Limits(StatusCase):
    def test_the_name_of_a_removed_benchmark_does_not_silently_bound_another(self):
        limits = self.limits("S.sort <= 1 s")
        self.assertIn("no benchmark is named 'S.sort'", self.benchrun(*run("sortSmall=1000"), *limits).stdout)
        sides = "sort=1000,sortSmall=1000", "sortSmall=1000"
        for command in compare(*sides), self.stored(*sides):
            self.assert_refused([*command, *limits], "'S.sort' matches nothing: that benchmark was removed")

    def test_a_file_from_the_limits_command_names_benchmarks_exactly(self):
        self.benchrun(*run("sort=1000"), "-rff", "sort.json")
        self.benchrun(*run("sortSmall=1000"), "-rff", "small.json")
        limits = self.limits(self.benchrun("limits", "sort.json").stdout)
        self.benchrun(*run("sort=1000,sortSmall=9000"), *limits)
        self.assert_refused([*run("sortSmall=1000"), *limits], "no benchmark has such a name")
        self.benchrun("report", "small.json", *limits, "-rff", "again.json", status=2)
        self.benchrun("report", "again.json", status=2)

    def test_in_a_comparison_of_files_they_apply_to_selected_rows_only(self):
        command = [*self.stored("a=1000,b=5000", "a=1000,b=5000"), *self.limits("S.a <= 2 us\nS.b <= 2 us")]
        self.benchrun(*command, "S.a")
        self.benchrun(*command, status=3)

    def test_a_comparison_checks_percentiles_too(self):
        command = [*compare("a=100000", "a=100000"), "-bm", "sample"]
        self.benchrun(*command, *self.limits("S.a p0.99 <= 200 us"))
        self.benchrun(*command, *self.limits("S.a p0.99 <= 50 us"), status=3)
        self.benchrun(*compare("a=1000", "a=1000"), *self.limits("S.a p0.99 <= 1 s"), status=2)


class Saved(StatusCase):
    def test_an_interrupted_run_is_neither_reported_nor_compared_as_whole(self):
        self.benchrun(*run("a=1000,b=interrupt"), "--order", "sequential", "-rff", "r.json", status=130)
        self.assertIn("unfinished", self.benchrun("report", "r.json", status=2).stderr)
        self.benchrun("compare", "r.json", "r.json", status=2)

    def test_what_a_comparison_failed_on_is_recorded_and_can_be_replaced(self):
        self.benchrun(*compare("a=1000,old=1000", "a=1000"), "--fail-on", "removed", "-rff", "c.json", status=3)
        self.benchrun("report", "c.json", status=3)
        self.benchrun("report", "c.json", "--fail-on", "slower")

    def test_comparison_shards_of_different_selections_or_with_a_gap(self):
        command = compare(*["a=1000,b=1000,c=1000"] * 2)
        self.benchrun(*command, "--shard", "1/2", "-rff", "1.json")
        self.benchrun(*command, "-e", "S.c", "--shard", "2/2", "-rff", "2.json")
        self.assertIn("selected different", self.benchrun("report", "1.json", "2.json", status=2).stderr)

        for part in 1, 2:
            self.benchrun(*command, "--shard", f"{part}/3", "-rff", f"{part}.json")
        self.benchrun("report", "1.json", "2.json", "-rff", "merged.json", status=2)
        self.assertIn("shard 3/3 is missing", self.benchrun("report", "merged.json", status=2).stderr)

    def random_command(self, chance):
        def side(names):
            return ",".join(f"{name}={chance.choices(['1000', '3000', 'fail', 'skip'], [14, 3, 1, 1])[0]}" for name in names)

        def maybe(share, *words):
            return list(words) if chance.random() < share else []

        names = ["a", "b", "c", "counted"]
        options = [*maybe(0.3, "-e", "S.b"), *maybe(0.2, "--strict")]
        limits = ["S.a <= 2 us", "S.c <= 1.02 us", "S..* events <= 1e9 #", "S.a typo <= 1 #"]
        options += maybe(0.4, *self.limits(chance.choices(limits, [3, 2, 2, 1])[0]))
        if chance.random() < 0.4:
            return [*run(side(names)), *options]
        options += maybe(0.4, "--fail-on", chance.choice(["removed", "none", "slower,unresolved"]))
        options += maybe(0.3, "--metric", chance.choice(["events", "events", "typo"]))
        return [*compare(side(names + maybe(0.3, "old")), side(names + maybe(0.3, "young"))), *options]

    def test_a_report_exits_as_the_original_did(self):
        chance = random.Random(1)
        seen = set()
        for _ in range(40):
            command = self.random_command(chance)
            shards = chance.choice([0, 0, 2, 3])
            stops = ["-foe", "true"] if shards == 0 and chance.random() < 0.4 else []
            status = self.benchrun(*command, *stops, "-rff", "whole.json", status=None).returncode
            seen.add(status)
            self.benchrun("report", "whole.json", status=status)
            parts = [f"{index + 1}.json" for index in range(shards)]
            for index, part in enumerate(parts):
                self.benchrun(*command, "--shard", f"{index + 1}/{shards}", "-rff", part, status=None)
            if parts:
                chance.shuffle(parts)
                self.benchrun("report", *parts, "-rff", "merged.json", status=status)
                self.benchrun("report", "merged.json", status=status)
        self.assertEqual(seen, {0, 1, 2, 3})
