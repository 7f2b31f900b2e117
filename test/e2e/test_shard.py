"""Splitting a run or a comparison, and merging the parts."""

import json
import shutil
import unittest

from harness import BENCHRUN, QUICK, Case, plugin, strict_json

ROWS = plugin("format_rows")
RUN = [ROWS, *QUICK, "-bm", "ss,avgt"]


def identities(rows):
    return [(row["benchmark"], row["params"]["size"], row["mode"], row["threads"]) for row in rows]


class Shards(Case):
    def shard(self, which, *arguments):
        name = f"shard{which[0]}.json"
        self.benchrun(*arguments, "--shard", which, "-rff", name)
        return name

    @unittest.skipUnless(shutil.which("parallel"), "needs GNU parallel")
    def test_three_shards_through_gnu_parallel_merge_into_the_rows_of_one_run(self):
        command = [BENCHRUN, *RUN, "--shard", "{}/3", "-rff", "shard{}.json"]
        self.execute("parallel", "--plain", "--quote", "-j3", *command, ":::", 1, 2, 3, env={"HOME": str(self.folder)})
        files = ["shard3.json", "shard1.json", "shard2.json"]
        self.assertEqual([len(strict_json((self.folder / name).read_text())) for name in files], [5, 6, 5])
        whole = identities(self.results(*RUN))
        self.assertEqual(identities(self.results("report", *files)), whole)

        self.benchrun("report", *files, "-rff", "merged.json")
        self.assertEqual(identities(self.results("report", "merged.json")), whole)

    def test_a_missing_or_repeated_shard_is_named_and_the_rest_is_rendered(self):
        first, third = self.shard("1/3", *RUN), self.shard("3/3", *RUN)
        shutil.copy(self.folder / third, self.folder / "copy.json")
        done = self.benchrun("report", first, third, "copy.json", status=2)
        self.assertIn("shard 2/3 is missing", done.stderr)
        self.assertIn("shard 3/3 is repeated: in shard3.json and in copy.json", done.stderr)
        self.assertIn("Rows.first", done.stdout)

    def test_shards_of_different_selections_do_not_pass_for_one_run(self):
        files = self.shard("1/2", *RUN), self.shard("2/2", *RUN, "first")
        self.assertIn("do not add up", self.benchrun("report", *files, status=2).stderr)

    def test_a_shard_that_was_saved_before_its_end_does_not_pass_for_whole(self):
        files = self.shard("1/2", *RUN), self.shard("2/2", *RUN)
        rows = strict_json((self.folder / files[1]).read_text())
        rows[0]["benchrun"]["warnings"] = [{"id": "unfinished", "message": "stopped"}]
        (self.folder / files[1]).write_text(json.dumps(rows))
        self.assertIn("shard 2/2 did not finish", self.benchrun("report", *files, status=2).stderr)

    def test_shards_of_a_comparison_merge(self):
        compare = ["compare", ROWS, ROWS, "first", "--budget", "50ms", "--threshold", "1000"]
        files = [self.shard(which, *compare) for which in ("1/2", "2/2")]
        merged = self.results("report", *files)["comparisons"]
        self.assertCountEqual(identities(merged), [("Rows.first", size, "avgt", 1) for size in ("100", "9", "20", "3")])
        self.assertIn("shard 2/2 is missing", self.benchrun("report", files[0], status=2).stderr)
