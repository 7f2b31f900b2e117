"""`benchrun bisect` and `benchrun history`, on real repositories."""

import csv
import io
import json
import re

from harness import FAKE_CLOCK, QUICK, plugin
from projects import BROKEN, FEW_PAIRS, TIMED, RepositoryCase, cost

SUBJECT = "=<script>alert(1)</script> @someone"


class HistoryCase(RepositoryCase):
    def make_history(self, *percents):
        """The hashes; the first commit costs 100. One for None does not build."""
        files = [{"cost.c": BROKEN} if percent is None else cost(percent) for percent in percents]
        return [self.start(), *(self.commit(each, SUBJECT) for each in files)]


class Bisect(HistoryCase):
    def culprits(self, document):
        return [(each["commit"], each["benchmark"], round(each["change"], 4)) for each in document["culprits"]]

    def test_two_steps_around_a_commit_that_does_not_build(self):
        commits = self.make_history(100, 105, None, 105, 126, 126)
        before = self.snapshot()
        document = self.measure("bisect", f"{commits[0]}..", status=3)
        self.assertEqual(document["outcome"], "found")
        self.assertEqual(self.culprits(document), [(commits[5], "work", 0.2), (commits[2], "work", 0.05)])
        self.assertEqual([each["commit"] for each in document["skippedCommits"]], [commits[3]])
        self.assertNotIn("] steady", self.log)
        self.assertEqual(self.snapshot(), before)

        (self.folder / "found.json").write_text(json.dumps(document))
        text = self.benchrun("report", "found.json", status=3).stdout
        self.assertIn("found 2 commits", text)
        self.assertRegex(text, rf"Culprits\n  {commits[5][:8]} {re.escape(SUBJECT)}: work .*\+20\.0%")

    def test_a_merge_stands_for_its_branch(self):
        first = self.start()
        self.git("checkout", "-b", "topic")
        self.commit(cost(110))
        self.git("checkout", "main")
        self.commit({"README.md": "news"})
        self.git("merge", "--no-edit", "topic")
        document = self.measure("bisect", f"{first}..main", "work", status=3)
        self.assertEqual(self.culprits(document), [(self.git("rev-parse", "main"), "work", 0.1)])

    def test_from_a_release_branch_merged_or_not(self):
        self.start()
        self.git("checkout", "-b", "release")
        self.commit({"VERSION": "1"})
        self.git("tag", "v1")
        self.git("checkout", "main")
        culprit = self.commit(cost(110))
        self.commit({"README.md": "news"})
        self.git("merge", "--no-edit", "release")
        for last in "main", "main~":
            self.assertEqual(self.culprits(self.measure("bisect", f"v1..{last}", "work", status=3)), [(culprit, "work", 0.1)])

    def test_a_benchmark_that_was_added_on_the_way(self):
        first = self.start()
        self.commit({"timed.c": TIMED.replace('"work"', '"late"')})
        culprit = self.commit(cost(110))
        self.commit({"README.md": "news"})
        self.assertEqual(self.culprits(self.measure("bisect", f"{first}..", status=3)), [(culprit, "late", 0.1)])
        history = self.measure("history", f"{first}..", "--fail-on", "slower", status=3)["history"]
        (late,) = [series for series in history["series"] if series["benchmark"] == "late"]
        self.assertEqual([(each["point"], "step" in each) for each in late["values"]], [(1, False), (2, True), (3, False)])

    def test_gradual_and_none(self):
        commits = self.make_history(101.5, 103, 100)
        self.assertEqual(self.measure("bisect", f"{commits[0]}..{commits[2]}", "work", status=3)["outcome"], "gradual")
        document = self.measure("bisect", f"{commits[0]}..HEAD", "work")
        self.assertEqual((document["outcome"], document["culprits"], document["builds"]), ("none", [], 2))

    def test_when_interrupted_it_says_what_is_left(self):
        commits = self.make_history(100, 100, 109, 110)
        # The shell's parent is benchrun.
        build = "if grep -q 109000 cost.c; then kill -INT $PPID; exec sleep 600; fi; make"
        document = self.measure("bisect", f"{commits[0]}..", "work", "--build", build, status=130)
        self.assertIn(f"left to search: {commits[2]}..{commits[4]}", self.log)
        self.assertNotIn("outcome", document)

    def test_bad_ranges_and_ends(self):
        commits = self.make_history(None)
        for arguments, cause in (
            ([], "needs a range"),
            (["HEAD"], "expected a range"),
            (["HEAD..HEAD"], "both ends"),
            ([f"HEAD..{commits[0]}"], "not an ancestor"),
            (["HEAD~..HEAD"], "this must not be built"),
        ):
            self.assertIn(cause, self.refusal("bisect", *arguments))


class History(HistoryCase):
    def test_steps_and_creep_in_every_form(self):
        commits = self.make_history(101, 102, None, 122.4, 123.6)
        document = self.measure("history", f"{commits[0]}..", "work")
        (series,) = document["history"]["series"]
        values = [(each["point"], round(100 * each["change"], 2), "step" in each) for each in series["values"]]
        self.assertEqual(values, [(0, 0, False), (1, 1, False), (2, 2, False), (4, 22.4, True), (5, 23.6, False)])

        (self.folder / "history.json").write_text(json.dumps(document))
        text, page, sheet = (
            self.benchrun("report", "history.json", "-rf", form, "-rff", "-").stdout for form in ("text", "html", "csv")
        )
        self.assertRegex(text, rf"\+20\.0%.* in the 2 commits up to {commits[4][:8]}")
        self.assertRegex(text, r"Creep\n  work .*\+3\.00% in all")
        self.assertRegex(text, rf"Not measured\n  {commits[3][:8]}")
        self.assertEqual((page.count("<tbody>"), page.count('"step":{"tone":"slower"')), (5, 1))
        rows = list(csv.DictReader(io.StringIO(sheet)))
        self.assertEqual((rows[3]["Commit"], rows[3]["Subject"]), (commits[4], "'" + SUBJECT))

    def test_an_even_selection(self):
        commits = self.make_history(100, 100, 100, 110)
        arguments = [f"{commits[0]}..", "work", "--commits", "3", "--fail-on", "slower"]
        points = self.measure("history", *arguments, status=3)["history"]["points"]
        self.assertEqual([point["commit"] for point in points], commits[::2])
        self.commit({"cost.c": BROKEN})
        self.assertIn("unfinished", self.refusal("history", "HEAD~2..", "work", "--fail-on", "slower", *FEW_PAIRS))
        self.assertIn("matches 'other'", self.refusal("history", "HEAD~2..HEAD~", "other", *FEW_PAIRS))

    def test_stored_runs_are_drawn_too_but_not_called_paired(self):
        name = self.benchrun(plugin("timed"), "-l").stdout.splitlines()[0]
        for tag in "ab":
            self.benchrun(plugin("timed"), name, *QUICK, *FAKE_CLOCK, "--tag", f"commit=<{tag}>", "-rff", f"{tag}.json")
        text = self.benchrun("report", "a.json", "b.json", "-rff", "page.html").stdout
        self.assertRegex(text, r"(?s)Measured.*Z commit=<a>.*Z commit=<b>.*were not paired")
        page = (self.folder / "page.html").read_text()
        self.assertRegex(page, r'(?s)commit=&#60;a&#62;.*not paired.*"history":{"paired":false')
        self.assertNotIn("Measured", self.benchrun("report", "a.json").stdout)
