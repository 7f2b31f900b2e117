"""--explain. The fake clock makes each verdict certain, and the real work beside it is what gets sampled."""

import json
import shutil

from harness import FAKE_CLOCK, INCLUDE, Case, strict_json, unsanitized
from projects import FEW_PAIRS, RepositoryCase, cmake_lists

LIBRARY = """
#include <stdlib.h>
static inline __attribute__((always_inline)) long scramble(long value) {
  for (int i = 0; i < ROUNDS; ++i) { value = value * value + 1; __asm__ volatile("" : "+r"(value)); }
  return value;
}
long parse(long value) { return scramble(value) + 1; }
long steady(long value) {
  for (int i = 0; i < 20000; ++i) { value = value * value + 2; __asm__ volatile("" : "+r"(value)); }
  return value;
}
void keep(void) {
  for (int i = 0; i < (ROUNDS > 20000 ? 3000 : 0); ++i) { void* volatile block = malloc(24); free(block); }
}
long cost(void) { return 10000 + ROUNDS / 10; }
"""
SUITE = """
#include <benchrun/abi.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
void fake_clock_spend(long), keep(void);
long parse(long), steady(long), cost(void);
static void misbehave_when_sampled(void) {
  struct sigaction action;
  const char* how = getenv("WHEN_SAMPLED");
  if (!how || sigaction(SIGPROF, 0, &action) != 0 || action.sa_handler == SIG_DFL) return;
  if (strcmp(how, "crash") == 0) abort();
  if (strcmp(how, "interrupt") == 0 && access("out.json", F_OK) == 0) kill(getppid(), SIGINT);
  for (;;) sleep(1);
}
static void run(benchrun_context* c, int allocates) {
  misbehave_when_sampled();
  for (uint64_t n = 0; (n = c->next_batch(c, n));) {
    for (uint64_t i = 0; i < n; ++i) allocates ? keep() : (void)parse(1), steady(2);
    fake_clock_spend((cost() + 1000 * allocates) * 4 * n);
  }
}
static void work(benchrun_context* c, void* data) { run(c, 0); }
static void heap(benchrun_context* c, void* data) { run(c, 1); }
static const benchrun_benchmark one = {sizeof one, "work", work}, two = {sizeof two, "heap", heap};
static const benchrun_plugin plugin = {sizeof plugin, BENCHRUN_ABI_VERSION,
                                       BENCHRUN_LIST(benchrun_benchmark, &one, &two)};
const benchrun_plugin* benchrun_manifest(const benchrun_host* host) { return &plugin; }
"""
FEWEST = [*FAKE_CLOCK, "--min-pairs", "4", "--budget", "1ms"]


def library(rounds):
    return f"#define ROUNDS {rounds}\n{LIBRARY}"


def line_of(words):
    return next(number for number, line in enumerate(library(0).splitlines(), 1) if words in line)


def measures(explanation):
    return {measure["name"]: measure for measure in explanation["measures"]}


@unsanitized("a sanitizer's own functions and allocations are in the profile")
class Explain(Case):
    def build(self, *flags):
        (self.folder / "suite.c").write_text(SUITE)
        for side, rounds in (("old", 20000), ("new", 100000)):
            (self.folder / side).mkdir()
            (self.folder / side / "code.c").write_text(library(rounds))
            compiler = ["gcc", "-O2", "-shared", "-fPIC", INCLUDE, *flags]
            self.execute(*compiler, f"{side}/code.c", "-o", f"{side}/libcode.so")
            self.execute(*compiler, "suite.c", f"-L{side}", "-lcode", "-Wl,-rpath,$ORIGIN", "-o", f"{side}/suite.so")

    def compare(self, *arguments, status=3, **options):
        sides = ["old/suite.so", "new/suite.so"]
        done = self.benchrun("compare", *sides, *FEWEST, "-rff", "out.json", *arguments, status=status, **options)
        return done, strict_json((self.folder / "out.json").read_text())["comparisons"]

    def test_an_inlined_function_of_a_library_in_every_format(self):
        self.build("-g1", "-Wl,--emit-relocs")
        done, (row, other) = self.compare("--explain-rows", "1")
        explanation = row["explanation"]
        first = explanation["functions"][0]
        self.assertEqual(row["layouts"], 4)
        self.assertEqual([first[key] for key in ("name", "caller", "inlined")], ["scramble", "parse", True])
        self.assertEqual((first["file"], first["line"]), ("new/code.c", line_of("i < ROUNDS")))
        self.assertGreater(first["change"], 0)
        self.assertFalse(measures(explanation)["allocations"]["moved"])
        if shutil.which("valgrind"):
            self.assertRegex(explanation["sentence"], r"^does [\d.]+ times the instructions; .* in scramble$")
        self.assertEqual((other["benchmark"], other["notExplained"]), ("heap", "--explain-rows is 1"))
        self.assertRegex(done.stdout, r"(?s)Why work .* is slower.*scramble  new/code.c:.*Not explained: .*\n  heap")

        self.assertEqual(self.benchrun("report", "out.json", status=3).stdout, done.stdout)
        self.assertEqual(self.results("report", "out.json", status=3)["comparisons"], [row, other])
        markdown = self.benchrun("report", "out.json", "-rf", "markdown", "-rff", "-", status=3).stdout
        self.assertIn("scramble  new/code.c:", markdown)

        document = json.loads((self.folder / "out.json").read_text().replace("scramble", '<b>\\"\\u001b'))
        (self.folder / "odd.json").write_text(json.dumps(document))
        self.assertNotIn("\x1b", self.benchrun("report", "odd.json", "-rff", "page.html", status=3).stdout)
        page = (self.folder / "page.html").read_text()
        self.assertRegex(page, r"<title>&#60;b&#62;&#34;[^<]*</title><rect [^>]*var\(--bad\) 55%")
        self.assertNotIn('<b>"', page)
        document["comparisons"][0]["explanation"]["calls"][0]["depth"] = 7
        (self.folder / "odd.json").write_text(json.dumps(document))
        self.assert_refused(["report", "odd.json"], "depth")

    def test_allocations_count_for_their_caller_without_valgrind_or_lines(self):
        self.build()
        _, (row,) = self.compare("heap", "--explain", env={"PATH": str(self.folder)})
        explanation = row["explanation"]
        self.assertEqual(explanation["functions"][0]["name"], "keep")
        self.assertIn("makes 3000 more allocations", explanation["sentence"])
        self.assertNotIn("instructions", measures(explanation))
        missing = " ".join(explanation["missing"])
        self.assertRegex(missing, "libcode.so has no debug information.*not counted: .*[Vv]algrind")

    def test_whatever_happens_while_explaining_the_verdict_stands(self):
        self.build()
        _, (plain,) = self.compare("work")
        self.assertNotIn("explanation", plain)
        for how, more, cause in [
            ("crash", [], "SIGABRT"),
            ("hang", ["--total-budget", "4s"], "--total-budget"),
            ("interrupt", [], "stopped by SIGINT"),
        ]:
            with self.subTest(how):
                (self.folder / "out.json").unlink()
                environment = {"WHEN_SAMPLED": how, "PATH": str(self.folder)}
                done, (row,) = self.compare("work", "--explain", *more, env=environment)
                self.assertEqual((row["verdict"], row["change"]), ("slower", plain["change"]))
                self.assertIn(cause, done.stdout)
        self.compare("work", "--explain", "--fail-on", "none", status=0, env={"WHEN_SAMPLED": "crash", "PATH": ""})


@unsanitized("a sanitizer's own functions are in the profile")
class Revisions(RepositoryCase):
    def test_gate_and_bisect_name_the_line_in_the_project(self):
        cmake = "find_package(benchrun REQUIRED)\nadd_library(suite MODULE suite.c lib/code.c)\n"
        files = {"suite.c": SUITE, "lib/code.c": library(20000), "benchrun.ini": "", "Makefile": ""}
        cmake += "target_link_libraries(suite benchrun::api)"
        first = self.start({**files, "CMakeLists.txt": cmake_lists(cmake, "C")})
        self.write({"NOTES": "no code"})
        self.assertEqual([row["verdict"] for row in self.measure("gate", "work")["comparisons"]], ["unaffected"])

        self.commit({"lib/code.c": library(100000)}, "Scramble more")
        for command in (["gate", "--against", first], ["bisect", f"{first}..", "--explain"]):
            with self.subTest(command[0]):
                done = self.run_in(self.project, *command, "work", *FEW_PAIRS, "-rff", "-", status=3)
                explanation = strict_json(done.stdout)["comparisons"][0]["explanation"]
                found = explanation["functions"][0]
                self.assertEqual((found["name"], found["file"]), ("scramble", "lib/code.c"))
                self.assertEqual(found["line"], line_of("i < ROUNDS"))
        self.assertIn("Scramble more alone", explanation["missing"][-1])

        self.write({"benchrun.ini": "explain = false\n"})
        done = self.run_in(self.project, "gate", "--against", first, "work", *FEW_PAIRS, "-rff", "-", status=3)
        self.assertNotIn("explanation", strict_json(done.stdout)["comparisons"][0])
