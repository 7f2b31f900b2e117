"""Only rows that meet something changed are measured, and the changed functions are named."""

import platform
import re
import sys
import unittest

from harness import INCLUDE, SOURCE, strict_json, unsanitized
from projects import FEW_PAIRS, TIMED, RepositoryCase, cost

sys.path.append(str(SOURCE / "test" / "benchmarks"))
import mutations  # noqa: E402

can_watch = unittest.skipUnless(platform.machine() == "x86_64", "elsewhere every row is measured")

# Each row `name` calls `long name(long call)` of rows.c, and spends what that returns.
BENCH = """
#include <benchrun/abi.h>
void fake_clock_spend(long);
#define ROW(name) long name(long); \\
  static void run_##name(benchrun_context* c, void* data) { static long call; \\
    for (uint64_t n = 0; (n = c->next_batch(c, n));) for (uint64_t i = 0; i < n; ++i) fake_clock_spend(name(call++)); } \\
  static const benchrun_benchmark of_##name = {sizeof of_##name, #name, run_##name};
ROW(one) ROW(two) ROW(three)
static const benchrun_plugin plugin = {sizeof plugin, BENCHRUN_ABI_VERSION,
                                       BENCHRUN_LIST(benchrun_benchmark, &of_one, &of_two, &of_three)};
__attribute__((visibility("default"))) const benchrun_plugin* benchrun_manifest(const benchrun_host* host) { return &plugin; }
"""
MAKEFILE = "timed.so: timed.c rows.c\n\t$(CC) -O2 -shared -fPIC -fvisibility=hidden timed.c rows.c -o $@\n"
ROWS = """#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>
volatile long usual = 100000;
static inline long helper(long call) {
  return usual;
}
long unused(long call) {
  return call * 3;
}
long one(long call) {
  return helper(call);
}
long two(long call) {
  if (call < 0) printf("%d", __LINE__);
  return helper(call) + 1;
}
long three(long call) {
  return usual + 2;
}
"""


def verdicts(document):
    return {row["benchmark"]: row["verdict"] for row in document["comparisons"]}


def functions(document):
    return [(one["name"], one["file"], one["line"], one["benchmarks"]) for one in document["changedFunctions"]]


class ReachCase(RepositoryCase):
    def begin(self, rows=ROWS, **files):
        self.rows = rows
        return self.start({"timed.c": BENCH, "Makefile": MAKEFILE, "cost.c": "", "rows.c": rows, **files})

    def edit(self, old, new):
        self.assertIn(old, self.rows)
        self.rows = self.rows.replace(old, new)
        self.write({"rows.c": self.rows})

    def measured(self, *arguments, **options):
        found = verdicts(self.measure("gate", "--fail-on", "none", *arguments, **options))
        return sorted(name for name, verdict in found.items() if verdict != "unaffected")


@can_watch
class Gate(ReachCase):
    def test_an_inlined_function_is_named_and_not_its_hosts_nor_moved_lines(self):
        self.begin()
        self.edit("  return usual;", "  long more = usual / 2;\n  return usual + more;")
        self.edit("call * 3", "call * call")
        document = self.measure("gate", "-rff", "../r.json", status=3)
        self.assertEqual(verdicts(document), {"one": "slower", "two": "slower", "three": "unaffected"})
        self.assertEqual(functions(document), [("helper", "rows.c", 6, ["one", "two"]), ("unused", "rows.c", 10, [])])
        for name in "text", "markdown", "html", "csv", "junit", "latex":
            with self.subTest(name):
                text = self.benchrun("report", "r.json", "-rf", name, "-rff", "-", status=3).stdout
                self.assertRegex(text, r"(?s)helper.*rows\.c:6.*2 slower")
                self.assertRegex(text, r"unused.*rows\.c:10")
        table = self.benchrun("report", "r.json", status=3).stdout
        self.assertIn("2 slower, 1 unaffected", table)
        self.assertNotIn("three", table)
        self.assertEqual(self.results("report", "r.json", status=3)["changedFunctions"], document["changedFunctions"])

    def test_a_moved_line_number_counts_only_where_it_is_used(self):
        self.begin()
        self.edit("long one", "\n\nlong one")
        document = self.measure("gate")
        self.assertEqual((set(verdicts(document).values()), functions(document)), ({"unaffected"}, []))
        self.edit("call < 0", "call == 3")
        self.commit({})
        self.edit("long one", "\nlong one")
        self.assertEqual(self.measured(), ["two"])

    def test_a_change_of_no_code_passes_strictly_and_all_measures_it(self):
        self.begin()
        self.write({"README.md": "news"})
        summary = self.folder / "summary.md"
        self.measure("gate", "--strict", env={"GITHUB_STEP_SUMMARY": str(summary)})
        self.assertIn("nothing was measured", summary.read_text().strip().splitlines()[0])
        self.assertEqual(set(verdicts(self.measure("gate", "--strict", "--all")).values()), {"same"})
        self.write({"benchrun.ini": "build = make\naffected = false\n"})
        self.assertEqual((len(self.measured()), len(self.measured("--affected"))), (3, 0))

    def test_an_unaffected_row_is_held_to_its_limit(self):
        self.begin()
        self.write({"limits": "three <= 50 us/op\none <= 1 s/op\n"})
        document = self.measure("gate", "--limits", "limits", status=3)
        self.assertEqual(set(verdicts(document).values()), {"unaffected"})
        self.assertIn("limit exceeded: three", self.log)

    def test_a_function_that_runs_late_or_in_few_processes_is_seen(self):
        rare = "__attribute__((noinline)) long rare(void) { return usual * 2; }\nlong unused"
        rows = ROWS.replace("long unused", rare).replace("return helper(call);", "return call == 3000 ? rare() : usual;")
        # One process in five, by a count that they keep outside both sides.
        counts = f'static int turn = -1; if (turn < 0) {{ FILE* f = fopen("{self.folder}/count", "a"); '
        counts += "fputc(0, f); turn = ftell(f) % 5; fclose(f); } if (turn == 4) return rare(); return usual + 2;"
        self.begin(rows.replace("return usual + 2;", counts))
        self.edit("usual * 2", "usual * 3")
        self.assertEqual(self.measured(), ["one", "three"])

    def test_what_cannot_be_watched_is_measured_and_the_log_says_why(self):
        self.begin(ROWS.replace("return usual + 2;", "if (call == 0) close(socket(AF_INET, SOCK_DGRAM, 0));\n  return usual;"))
        self.edit("call * 3", "call * 5")
        document = self.measure("gate")
        self.assertEqual((verdicts(document)["three"], document["unwatched"]), ("same", 1))
        self.assertIn("three (avgt) cannot be watched: it may talk to another process", self.log)
        self.assertEqual(len(self.measured("--build", "make && strip timed.so")), 3)
        self.assertIn("is stripped", self.log)
        self.assertEqual(len(self.measured("--new-env", "A=1")), 3)

    def test_a_text_in_a_table_reaches_only_those_who_read_it(self):
        rows = ROWS.replace("return usual + 2;", 'static const char* volatile names[] = {"alpha", "beta"}; return usual + names[1][0];')
        self.begin(rows.replace("long one(long call) {", 'long one(long call) {\n  usual += !!getenv("NAME");'))
        self.edit("beta", "zeta")
        self.assertEqual(self.measured(), ["three"])

    def test_the_text_that_another_is_laid_into_is_no_part_of_it(self):
        rows = ROWS.replace("return usual + 2;", 'static const char* volatile names[] = {"north", "west"}; return usual + names[1][0];')
        self.begin(rows.replace("return call * 3;", 'return !!getenv("northwest");'))
        self.edit("northwest", "southwest")
        self.assertEqual(self.measured(), [])

    def test_alignment_is_a_change(self):
        self.begin(ROWS.replace("return usual + 2;", "static volatile char pad[3] = {1}; return 90000 + pad[0];"))
        self.edit("static volatile char", "static _Alignas(64) volatile char")
        self.assertIn("three", self.measured())

    def test_a_new_benchmark_counts_as_running_its_function(self):
        self.begin(**{"timed.c": BENCH.replace(" ROW(three)", "").replace(", &of_three", "")})
        self.write({"timed.c": BENCH})
        self.edit("usual + 2", "usual * 2")
        self.assertIn(("three", "rows.c", 19, ["three"]), functions(self.measure("gate", status=3)))

    def test_one_row_of_each_family_is_measured_before_the_second_of_any(self):
        names = '#name[1] == \'h\' ? "b/1" : #name[0] == \'o\' ? "a/1" : "a/2"'
        self.begin(**{"timed.c": BENCH.replace("#name, run_", f"{names}, run_")})
        self.edit("usual = 100000", "usual = 100001")
        self.measure("gate", "--jobs", "1", "--total-budget", "10min", "-v", "EXTRA")
        self.assertEqual(sorted(re.findall(r"(\w)/\d \(avgt\) pair 1:", self.log)[:2]), ["a", "b"])

    def test_shards_join_their_functions(self):
        self.begin()
        self.edit("usual + 2", "usual + 3")
        for shard in 1, 2, 3:
            self.measure("gate", "--shard", f"{shard}/3", "-rff", f"../{shard}.json")
        self.assertEqual(functions(self.results("report", "1.json", "2.json", "3.json")), [("three", "rows.c", 19, ["three"])])

    def test_a_shared_dependency_is_no_fault_but_an_installed_copy_of_the_project_is(self):
        (self.folder / "dep.c").write_text("long dependency(void) { return 1; }")
        self.execute("gcc", "-shared", "-fPIC", "dep.c", "-o", "libdep.so")
        makefile = MAKEFILE.replace(" -o", f" -Wl,--no-as-needed {self.folder}/libdep.so -o")
        self.begin(Makefile=makefile)
        self.assertEqual(self.measure("gate", "--all", "--strict")["warnings"], [])
        self.write({"Makefile": makefile + "\t$(CC) -shared -fPIC rows.c -o libdep.so\n"})
        for choice in "--all", "--affected":
            self.assertEqual([one["id"] for one in self.measure("gate", choice)["warnings"]], ["same-files"])

    def test_a_slow_program_is_loaded_once_a_side_and_its_loading_counts_for_all_rows(self):
        slow = '__attribute__((constructor)) static void load(void) { usleep(150000); usual += 1; }\nlong unused'
        self.begin(ROWS.replace("long unused", slow))
        self.edit("usual + 2", "usual + 3")
        self.assertEqual(self.measured(), ["three"])
        self.edit("usual += 1", "usual += 2")
        self.assertEqual(len(self.measured()), 3)


@can_watch
class Commands(ReachCase):
    def test_a_command_is_followed_through_its_script(self):
        main = "long one(long), three(long);\nint main(int count, char** words) { return (*words[1] == 49 ? one : three)(0) < 0; }"
        self.begin(**{"main.c": main, "Makefile": "tool: main.c rows.c\n\t$(CC) -O2 $^ -o $@\n", "run": './tool "$1"'})
        self.edit("usual + 2", "usual * 2")
        quick = ["gate", "--command", "sh run {n}", "-p", "n=1,3", "-i", "3", "--fail-on", "none", "-rff", "-"]

        def unaffected():
            document = strict_json(self.run_in(self.project, *quick).stdout)
            self.assertEqual([one[0] for one in functions(document)], ["three"])
            return [row["params"]["n"] for row in document["comparisons"] if row["verdict"] == "unaffected"]

        self.assertEqual(unaffected(), ["1"])
        self.write({"run": 'true; ./tool "$1"'})
        self.assertEqual(unaffected(), [])

    def test_what_a_library_exports_under_a_name_and_which_library_loads(self):
        library = "long fast(void) { return 1; }\nlong slow(void) { return 2; }\n" + 'long work(void) __attribute__((alias("fast")));\n'
        main = "long work(void);\nlong extra(void) __attribute__((weak));\nint main(void) { return work() + (extra != 0) > 9; }"
        makefile = """tool: main.c lib.c
\tmkdir a b && $(CC) -O2 -shared -fPIC lib.c -o a/libw.so && $(CC) -O0 -shared -fPIC lib.c -o b/libw.so
\t$(CC) main.c -La -lw -Wl,-rpath,'$$ORIGIN/a' -o $@
"""
        usual = {"main.c": main, "lib.c": library, "Makefile": makefile}
        self.begin(**usual)
        for edit, is_affected in [
            ({"lib.c": library.replace("return 2", "return 3") + "long other(void) { return 4; }"}, False),
            ({"lib.c": library.replace('"fast"', '"slow"')}, True),
            ({"lib.c": library + "long extra(void) { return 4; }"}, True),
            ({"Makefile": makefile.replace("ORIGIN/a", "ORIGIN/b")}, True),
        ]:
            with self.subTest(edit):
                self.write({**usual, **edit})
                done = self.run_in(self.project, "gate", "--command", "./tool", "-i", "3", "--fail-on", "none", "-rff", "-")
                self.assertEqual(verdicts(strict_json(done.stdout))["./tool"] != "unaffected", is_affected, done.stderr)


@can_watch
class Searches(RepositoryCase):
    def grow(self):
        self.start({"timed.c": TIMED.replace("long cost", "__attribute__((noinline)) long cost")})
        return [self.commit(cost(150) if step == 2 else {"README.md": str(step)}) for step in range(6)]

    def test_bisect_measures_only_the_ends_and_the_culprit(self):
        commits = self.grow()
        document = self.measure("bisect", "HEAD~6..HEAD", status=3)
        self.assertEqual([one["commit"] for one in document["culprits"]], [commits[2]])
        self.assertEqual(self.log.count(" pairs in "), 2)

    def test_history_carries_scores_forward(self):
        self.grow()
        series = {one["benchmark"]: one["values"] for one in self.measure("history", "HEAD~6..HEAD")["history"]["series"]}
        self.assertEqual([round(value["score"] / 1000) for value in series["work"]], [100] * 3 + [150] * 4)
        self.assertEqual(["step" in value for value in series["work"]], [False] * 3 + [True] + [False] * 3)
        self.assertEqual([(round(value["score"]), value["verdict"]) for value in series["steady"][1:]], [(50000, "unaffected")] * 6)
        # That commit, against the first and against the one before it.
        self.assertEqual(self.log.count(" pairs in "), 2)

    def test_a_row_that_was_added_is_followed_past_a_commit_that_does_not_build(self):
        self.start({"timed.c": TIMED.replace("&one, &two", "&two")})
        self.commit({"timed.c": TIMED})
        self.commit({})
        culprit = self.commit(cost(200))
        self.commit({"cost.c": "typo"})
        for files in cost(200), {}, {}, {}:
            self.commit(files)
        document = self.measure("bisect", "HEAD~8..HEAD", status=3)
        self.assertEqual([one["commit"] for one in document["culprits"]], [culprit])
        series = self.measure("history", "HEAD~8..HEAD~5", "--no-explain")["history"]["series"]
        self.assertEqual([round(value["score"] / 1000) for value in series[1]["values"]], [100, 100, 200])


@can_watch
class Compare(ReachCase):
    def test_it_measures_all_unless_asked(self):
        for side, rows in ("old", ROWS), ("new", ROWS.replace("usual + 2", "usual * 2")):
            self.write({f"{side}/rows.c": rows, f"{side}/timed.c": BENCH})
            sources = [self.project / side / name for name in ("rows.c", "timed.c")]
            self.execute("gcc", "-O2", "-g1", "-shared", "-fPIC", "-Wl,--emit-relocs", INCLUDE, *sources, "-o", self.project / side / "x.so")
        sides = ["compare", self.project / "old/x.so", self.project / "new/x.so", *FEW_PAIRS]
        self.assertEqual(verdicts(self.results(*sides, status=3)), {"three": "slower", "one": "same", "two": "same"})
        document = self.results(*sides, "--affected", status=3)
        self.assertEqual(verdicts(document), {"three": "slower", "one": "unaffected", "two": "unaffected"})
        self.assertEqual(functions(document), [("three", "my project/new/rows.c", 19, ["three"])])

    @unsanitized("its project is built without")
    def test_no_mutation_is_missed(self):
        totals = mutations.run(count=13, seed=7, toolchains=1, work=self.folder / "mutated")
        self.assertEqual(totals["missed"], 0)
        self.assertGreater(totals["rows that change"], 10)
        self.assertGreater(totals["of those, unaffected"], 10)
