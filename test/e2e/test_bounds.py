"""Input at a bound is taken. Input past it is refused without the memory, or the reading, that all of it needs."""

import json
import shlex

from harness import BENCHRUN, memory_cap, plugin
from result_files import ReportCase, change, comparison, entry

NAMES = plugin("names")
LEAST = '{"benchmark":"a","mode":"ss","primaryMetric":{"score":1,"scoreUnit":""}}'
NAMED_BY_ARGUMENT = """
#include <benchrun/abi.h>
static void run(benchrun_context* c, void* data) { for (uint64_t n = 0; (n = c->next_batch(c, n));) (void)data; }
static benchrun_benchmark one = {.size = sizeof one, .run = run};
static const benchrun_plugin plugin = {sizeof plugin, BENCHRUN_ABI_VERSION, BENCHRUN_LIST(benchrun_benchmark, &one)};
const benchrun_plugin* benchrun_manifest(const benchrun_host* host) { return one.name = host->args[0], &plugin; }
"""


def numbers(count):
    return ",".join(map(str, range(count)))


class Capped(ReportCase):
    def refuse(self, arguments, cause):
        done = self.assert_refused(arguments, cause, **memory_cap(256))
        self.assertLess(len(done.stderr), 500)

    def refuse_endless(self, opening, repeated, arguments, cause):
        """The input has no end, so a reader that looks for one before it refuses gives another cause, or none."""
        source = f"printf %s {shlex.quote(opening)}; yes {shlex.quote(repeated)}"
        command = f"({source}) | {shlex.join([str(BENCHRUN), *arguments])}"
        self.assertIn(cause, self.execute("sh", "-c", command, status=2, **memory_cap(256)).stderr)


class CommandLines(Capped):
    def test_threads(self):
        self.refuse([NAMES, "-t", 4097], "from 1 to 4096")
        self.refuse([NAMES, "-t", 2**32 + 1], "from 1 to 4096")
        self.refuse([plugin("traced"), "seats", "-tg", "4096,1"], "between 1 and 4096")

    def test_a_billion_runs(self):
        many = ["-p", f"size={numbers(16000)}", "-p", f"kind={numbers(16000)}", "-bm", "all"]
        self.refuse([NAMES, *many], "more than 100,000 runs")
        self.refuse(["compare", NAMES, NAMES, *many], "more than 100,000 runs")

    def test_names(self):
        library = self.compile_plugin("named", NAMED_BY_ARGUMENT, compiler="gcc", suffix=".c")
        self.benchrun(library, "-bm", "ss", "-f", 1, "-rff", "longest.json", "--", "n" * 4096)
        self.assertEqual(self.result("report", "longest.json")["benchmark"], "n" * 4096)
        self.refuse([library, "--", "n" * 4097], "longer than 4 KiB")
        self.refuse([NAMES, "(" * 100_000], "longer than 4 KiB")
        self.refuse([NAMES, "-p", "kind=" + "v" * 4097], "at most 4 KiB")


class ResultFiles(Capped):
    def refuse_file(self, content, cause):
        self.refuse(["report", self.save(content)], cause)

    def test_threads(self):
        self.assertEqual(self.result("report", self.save([entry("a", threads=4096)]))["threads"], 4096)
        self.refuse_file([entry("a", threads=4097)], "from 1 to 4096")
        self.refuse_file(comparison(change("a", "same", 0, threads=4097)), "from 1 to 4096")

    def test_names(self):
        self.refuse_file([entry("n" * 4097)], "longer than 4096 bytes")
        self.refuse_file([entry("a", params={"n" * 4097: "1"})], "longer than 4096 bytes")
        self.refuse_file(comparison(added=[{"benchmark": "n" * 4097}]), "longer than 4096 bytes")

    def test_depth(self):
        def nested(depth):
            return [entry("a", unknown=json.loads("[" * (depth - 2) + "]" * (depth - 2)))]

        self.assertEqual(self.result("report", self.save(nested(64)))["benchmark"], "a")
        self.refuse_file(nested(65), "deeper than 64")
        for opening in "[", '{"a":':
            self.refuse_endless("", opening, ["report", "/dev/stdin"], "deeper than 64")

    def test_runs(self):
        row = '{"benchmark":"a","mode":"ss","verdict":"same"},'
        for opening, repeated in ("[", LEAST + ","), ('{"comparisons":[', row), ('{"added":[', row):
            self.refuse_endless(opening, repeated, ["report", "/dev/stdin"], "more than 100000 runs")

    def test_runs_of_several_files_add_up(self):
        half = self.save(f"[{','.join([LEAST] * 50_000)}]".encode())
        one = self.save([entry("b")], "one.json")
        self.refuse(["report", half, half, one], "with one.json, the files hold more than 100,000 runs")

    def test_size(self):
        with open(self.folder / "huge.json", "wb") as sparse:
            sparse.truncate(2**30 + 1)
        for command in ["report"], ["limits"], ["compare", "huge.json"]:
            self.refuse([*command, "huge.json"], "larger than 1 GiB")


class LimitsFiles(Capped):
    def with_limits(self, path):
        return ["report", self.save([entry("a")]), "--limits", path]

    def refuse_file(self, text, cause):
        self.refuse(self.with_limits(self.save(text.encode(), "limits.txt")), cause)

    def test_threads_and_names(self):
        self.refuse_file("a @threads=4097 <= 1 s", "limits.txt:1: @threads is a whole number from 1 to 4096")
        self.refuse_file("n" * 4097 + " <= 1 s", "limits.txt:1: the pattern is longer than 4 KiB")

    def test_lines_cost_no_memory(self):
        self.refuse_file("\n" * 8_000_000 + "a", "limits.txt:8000001: there is no <= or >=")

    def test_size(self):
        self.refuse_endless("", "# a comment", self.with_limits("/dev/stdin"), "larger than 64 MiB")

    def test_files_saved_again_read_the_same(self):
        run = self.save([entry("µ🙂", params={"n": "1"})])
        text = "# bounds\r\nµ🙂 n=1 ≤ 0.01 µs\r\n"
        for encoding in "utf-8", "utf-8-sig", "utf-16":
            done = self.benchrun("report", run, "--limits", self.save(text.encode(encoding), "limits.txt"), status=3)
            self.assertIn("the score is 0.02 µs, and limits.txt:2 asks for at most 0.01", done.stderr)
