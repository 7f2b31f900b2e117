"""The script that gates a pull request, on a real repository."""

from harness import BENCHRUN, FAKE_CLOCK, INCLUDE, NO_EXPLAIN_IF_SANITIZED, SOURCE, Case, strict_json

PROJECT = f"""
cmake_minimum_required(VERSION 3.22)
project(example C)
add_library(work SHARED work.c)
add_library(bench MODULE bench.c)
set_target_properties(bench PROPERTIES PREFIX "")
target_compile_options(bench PRIVATE "{INCLUDE}")
target_link_libraries(bench PRIVATE work)
"""
BENCH = """
#include <benchrun/abi.h>
void work(void);
static void run(benchrun_context* c, void* data) {
  for (uint64_t n = 0; (n = c->next_batch(c, n));) for (uint64_t i = 0; i < n; ++i) work();
}
static const benchrun_benchmark one = {sizeof one, "Example.work", run};
static const benchrun_plugin plugin = {sizeof plugin, BENCHRUN_ABI_VERSION, BENCHRUN_LIST(benchrun_benchmark, &one)};
const benchrun_plugin* benchrun_manifest(const benchrun_host* host) { return &plugin; }
"""
WORK = "void fake_clock_spend(long); void work(void) { fake_clock_spend(%s); }"


class Revisions(Case):
    def commit(self, cost):
        (self.folder / "work.c").write_text(WORK % cost)
        self.execute("git", "add", ".")
        self.execute("git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit", "-m", "work")

    def compare(self, *arguments, status):
        script = SOURCE / "scripts/compare-revisions"
        environment = {"BENCHRUN": str(BENCHRUN), "TMPDIR": str(self.folder / ".git/temporary files")}
        environment["XDG_CACHE_HOME"] = str(self.folder / ".git/cache")
        return self.execute(script, *arguments, *FAKE_CLOCK, *NO_EXPLAIN_IF_SANITIZED, status=status, env=environment)

    def test_a_slower_library_fails_the_gate_and_the_checkout_is_untouched(self):
        self.execute("git", "init")
        (self.folder / ".git/temporary files").mkdir()
        (self.folder / "CMakeLists.txt").write_text(PROJECT)
        (self.folder / "bench.c").write_text(BENCH)
        self.commit(1000)
        self.commit(1100)
        (self.folder / "work.c").write_text("unfinished")

        report = strict_json(self.compare("HEAD~", "HEAD", "build/bench.so", "-rff", "-", status=3).stdout)
        (row,) = report["comparisons"]
        self.assertEqual((row["verdict"], round(row["change"], 6), report["warnings"]), ("slower", 0.1, []))
        self.assertEqual(self.execute("git", "status", "--short").stdout, " M work.c\n")

        for arguments, cause in (
            (["nowhere", "HEAD", "x.so"], "no revision 'nowhere'"),
            (["--build", "false", "HEAD~", "HEAD", "x.so"], "failed"),
            (["--build", "true", "HEAD~", "HEAD", "x.so"], "did not make x.so"),
        ):
            self.assertIn(cause, self.compare(*arguments, status=2).stderr)
        self.assertEqual(list((self.folder / ".git/temporary files").iterdir()), [])
