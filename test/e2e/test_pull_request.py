"""What a required check needs: accepted slowdowns, edited benchmarks, memory, and what the reviewer reads."""

import json
import re

from harness import NO_EXPLAIN_IF_SANITIZED, unsanitized
from projects import FEW_PAIRS, TIMED, RepositoryCase, cost


def with_input(share):
    """The benchmark, calling the library on this share of its first input."""
    return {"timed.c": TIMED.replace("cost() + more", f"cost() * {share} + more")}


def allocating(body):
    return {"cost.c": f"#include <stdlib.h>\nvoid* volatile kept;\nlong cost(void) {{ return 100000; }}\nvoid call(void) {{\n  {body}\n}}\n"}


CALLING = TIMED.replace("fake_clock_spend(each * n);", "{ fake_clock_spend(each * n); for (uint64_t i = 0; i < n; ++i) call(); }")
CALLING = CALLING.replace("long cost(void);", "long cost(void);\nvoid call(void);")


class PullRequest(RepositoryCase):
    def open(self, files=None, prefix=""):
        self.start(files, prefix)
        self.git("checkout", "-b", "topic")

    def rows(self, *arguments, status=3):
        self.document = self.measure("gate", *arguments, status=status)
        return {row["benchmark"]: row for row in self.document["comparisons"]}

    def text(self, *arguments, status=3, **options):
        return self.run_in(self.project, "gate", *FEW_PAIRS, "--no-explain", *arguments, status=status, **options).stdout


class Accepting(PullRequest):
    def test_the_line_that_a_failing_gate_prints_lets_it_pass_once(self):
        self.open()
        self.commit(cost(110))
        line = re.search(r"Benchrun-Accept: work \+\d+% REASON", self.text())[0]
        self.commit({}, "Check bounds\n\n" + line.replace("REASON", "a security\n  fix"))
        self.commit({"NOTES": ""})
        row = self.rows(status=0)["work"]
        self.assertEqual((row["verdict"], row["accepted"]["reason"]), ("slower", "a security fix"))
        self.assertRegex(self.text(status=0), r"^Passed: (?s:.*)work .*slower by \+10.*accepted up to \+1\d%: a security fix")
        self.write(cost(130))
        self.assertIn("beyond the accepted", self.rows()["work"]["note"])

        self.git("checkout", "-B", "main")
        self.git("checkout", "-b", "next")
        self.write(cost(115))
        self.assertNotIn("accepted", self.rows()["work"])

    def test_the_option_and_the_saved_file(self):
        self.open()
        self.write(cost(110))
        self.text("--accept", "wo.k +10.5% why", "-rff", self.folder / "saved.json", status=0)
        self.assertIn("accepted up to +10.5%: why", self.benchrun("report", "saved.json").stdout)
        self.text("--accept", "work +9% why")
        self.text("--accept", "steady +50% why")

    def test_a_trailer_that_is_malformed_or_matches_nothing_is_an_error(self):
        self.open()
        for trailer, cause in (("work 15% why", "PATTERN +N% REASON"), ("work +15%", "PATTERN +N% REASON"), ("gone +15% why", "matches no")):
            self.git("reset", "--hard", "main")
            self.commit({}, f"Change\n\nBenchrun-Accept: {trailer}")
            self.assertIn(cause, self.refusal("gate", *FEW_PAIRS))
        self.git("commit", "--amend", "--allow-empty", "-m", "Change\n\nBenchrun-Accept: work +15% why")
        self.text("steady", status=0)

    def test_bisect_and_history_show_the_reason(self):
        self.start()
        self.commit(cost(110), "Check bounds\n\nBenchrun-Accept: work +15% a security fix")
        self.commit({"NOTES": ""})
        for command, status in (("bisect", 3), ("history", 0)):
            done = self.run_in(self.project, command, "HEAD~2..HEAD", *FEW_PAIRS, status=status)
            self.assertRegex(done.stdout, r"Check bounds.*; accepted: a security fix")


class EditedBenchmarks(PullRequest):
    def test_a_shorter_input_does_not_hide_a_slower_library(self):
        self.open()
        self.write({**with_input(0.25), **cost(200)})
        row = self.rows()["work"]
        self.assertAlmostEqual(row["change"], 1, places=2)
        self.assertRegex(row["note"], "like for like.*-50.0% against the base with its own")

    def test_code_in_the_benchmarks_own_file_counts_too(self):
        self.open()
        self.write({**with_input(2), **cost(100.1)})
        self.assertIn("with its own benchmark", self.rows()["work"]["note"])
        self.write({**with_input(0.5), **cost(100)})
        row = self.rows(status=0)["work"]
        self.assertEqual(row["verdict"], "unresolved")
        self.assertIn("its own code changed", row["note"])

    def test_a_trailer_must_cover_the_worse_of_the_two_comparisons(self):
        self.open()
        self.write({**with_input(1.5), **cost(105)})
        self.assertAlmostEqual(self.rows("--accept", "work +10% why")["work"]["change"], 0.575, places=2)

    def test_a_renamed_or_added_benchmark_gets_a_verdict(self):
        self.open()
        self.write({"timed.c": TIMED.replace('"work"', '"toil"').replace('"steady"', '"calm"'), **cost(110)})
        self.assertEqual(self.rows()["toil"]["verdict"], "slower")
        self.write(cost(50))
        self.assertEqual(self.rows(status=0)["toil"]["verdict"], "faster")

    def test_where_the_base_cannot_be_built_that_way_nothing_is_faster(self):
        self.open()
        self.write({"timed.c": TIMED.replace("cost()", "cheap()").replace("long cost", "long cheap")})
        self.write({"cost.c": "long cheap(void) { return 50000; }\n"})
        row = self.rows(status=0)["work"]
        self.assertEqual(row["verdict"], "unresolved")
        self.assertIn("its own code changed", row["note"])

    def test_a_base_whose_target_was_renamed_is_still_built(self):
        self.open({"benchrun.ini": "build = make timed.so\n"})
        makefile = (self.project / "Makefile").read_text().replace("timed.so", "new.so")
        self.write({"benchrun.ini": "build = make new.so\n", "Makefile": makefile, **cost(110)})
        self.assertEqual(self.rows()["work"]["verdict"], "slower")

    def test_the_summary_starts_with_what_makes_the_check_weaker(self):
        self.open({"limits.txt": "work <= 1 ms\n"})
        settings = "build = make  # as before\nthreshold=500\nexclude = steady\nlimits = limits.txt\n"
        skips = TIMED.replace("long more = 0;", 'long more = 0; c->skip(c, "not here"); return;')
        self.write({"benchrun.ini": settings, "limits.txt": "work <= 9 ms\n", "timed.c": skips})
        lead = self.text("--limits", self.project / "limits.txt", status=None).split("\n\n")[1]
        for part in ("benchrun.ini now has: exclude = steady", "threshold = 500", "limits.txt no longer has: work", "excluded: steady", "newly skipped: work"):
            self.assertIn(part, lead)
        self.assertNotIn("make", lead)
        self.write({"benchrun.ini": "build = make\n"})
        self.text(status=0)
        self.text("--fail-on", "skipped")


@unsanitized("the allocation profiler cannot stand in front of a sanitizer")
class Memory(PullRequest):
    def setUp(self):
        super().setUp()
        self.open({"timed.c": CALLING, **allocating("free(kept = malloc(100));")})

    def test_more_bytes_are_shown_with_their_function_and_block_on_request(self):
        self.write(allocating("free(kept = malloc(148));"))
        row = self.rows("work", status=0)["work"]
        self.assertEqual((row["verdict"], row["memory"]["new"]), ("same", {"allocations": 1, "bytes": 148, "growth": 0}))
        self.assertEqual(row["note"], "allocates 148 B per operation, from 100 B (48% more), in call at cost.c:5")
        self.rows("work", "--fail-on", "memory")
        self.assertIn("Benchrun-Accept: work:memory +", self.text("work", "--fail-on", "memory", "--accept", "work +50% why"))
        self.rows("work", "--fail-on", "memory", "--accept", "wo.* +50% why")
        self.rows("work", "--fail-on", "memory", "--accept", "work:memory +50% why", status=0)

    def test_a_leak_is_found_though_it_allocates_as_before(self):
        self.write(allocating("kept = malloc(100);"))
        row = self.rows("work", "--fail-on", "memory")["work"]
        self.assertRegex(row["note"], r"^memory grows by 1\d\d B with each call, .* in call at cost.c:5")

    def test_a_cache_that_fills_is_no_leak_and_equal_builds_show_nothing(self):
        cached = "static int filled; free(kept = malloc(100)); if (filled < 60) { ++filled; kept = malloc(100); }"
        self.write(allocating(cached))
        self.assertNotIn("leaks", self.rows("work", "--fail-on", "memory", status=0)["work"]["memory"])
        self.git("checkout", "cost.c")
        for row in self.rows("--all", "--fail-on", "memory", status=0).values():
            self.assertEqual(row["memory"]["base"], row["memory"]["new"])

    def test_a_metric_switches_its_profiler_on(self):
        self.write(allocating("free(kept = malloc(148));"))
        self.rows("work", "--metric", "alloc.rate.norm")
        self.assertEqual([row["verdict"] for row in self.document["comparisons"] if "metric" in row], ["slower"])


class Reviewing(PullRequest):
    def setUp(self):
        super().setUp()
        hostile = TIMED.replace('"work"', '"::error a,b%0A ##[x] <b>@c"').replace("spend(c, 50000);", 'c->skip(c, "not here");')
        self.open({"timed.c": hostile}, prefix="lib/")
        self.write({"lib/" + name: text for name, text in cost(110).items()})

    def gate(self, **job):
        return self.run_in(self.project / "lib", "gate", *FEW_PAIRS, *NO_EXPLAIN_IF_SANITIZED, env=job, status=3)

    def test_one_order_in_the_terminal_and_the_summary_and_an_annotation(self):
        summary = self.folder / "summary.md"
        done = self.gate(GITHUB_ACTIONS="true", GITHUB_STEP_SUMMARY=str(summary))
        order = r"(?s)Failed: .*Regressions.*slower by \+10.* in cost at .?cost.c:1.*Not checked.*not here.*"
        self.assertRegex(done.stdout, order + "Verdict")
        self.assertRegex(summary.read_text(), order + "<details>.*Verdict")
        commands = [line for line in (done.stdout + done.stderr).splitlines() if line.lstrip().startswith("::") or "##[" in line]
        self.assertEqual(len(commands), 1, commands)
        self.assertRegex(commands[0], r"^::error file=lib/cost.c,line=1,title=benchrun%3A %3A%3Aerror a%2Cb%250A[^:,]*::")

    def test_a_build_that_fails_is_in_the_summary(self):
        self.write({"lib/cost.c": "#error <b>no"})
        self.refusal("gate", folder=self.project / "lib", env={"GITHUB_STEP_SUMMARY": str(self.folder / "summary.md")})
        self.assertRegex((self.folder / "summary.md").read_text(), r"(?s)### Not checked\n.*\n    [^\n]*<b>no")

    def test_gitlab_gets_a_code_quality_report(self):
        self.gate(GITLAB_CI="true", CI_PROJECT_DIR=str(self.folder))
        (finding,) = json.loads((self.folder / "gl-code-quality-report.json").read_text())
        self.assertEqual((finding["location"], finding["severity"]), ({"path": "lib/cost.c", "lines": {"begin": 1}}, "major"))

    def test_the_summary_of_a_large_suite_fits_into_a_comment(self):
        document = self.measure("gate", folder=self.project / "lib", status=3)
        slower = document["comparisons"][0]
        document["comparisons"] = [{**slower, "benchmark": f"{'long ' * 400}{i}"} for i in range(2000)]
        (self.folder / "large.json").write_text(json.dumps(document))
        markdown = self.benchrun("report", "large.json", "-rf", "markdown", "-rff", "-", status=3).stdout
        self.assertLess(len(markdown), 65536)
        self.assertRegex(markdown, r"(?s)^### Failed: .*2000 slower.*more rows are in the log.\n\n</details>\n$")
