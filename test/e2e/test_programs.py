"""Executables built with our headers stand wherever a plugin does."""

import os
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

from harness import BENCHRUN, FAKE_CLOCK, INCLUDE, QUICK, SOURCE, Case, plugin, score, traced, unsanitized, warning_ids

SUITE = """
#include <benchrun/benchrun.hpp>
#include <sys/wait.h>
#include <unistd.h>
#include <cstring>
#include "fake_time.hpp"

static int cost = 100;
static bool set_up = false;
static thread_local char large[1 << 16];
[[gnu::noinline]] unsigned churn(unsigned x) { for (int i = 0; i < 999; ++i) x = benchrun::opaque(x * 3 + 1); return x; }
static void say_process() { std::printf("@%d %s\\n", getpid(), getenv("WORD") ? getenv("WORD") : "-"); }

BENCHRUN_SUITE(P, suite) {
  if (!set_up) throw "main() has not run";
  suite.add("costs", [] { spend_ns(cost + large[benchrun::opaque(9)]); });
  suite.add("allocates", [] { delete benchrun::opaque(new long); });
  suite.add("churns", [] { return churn(benchrun::opaque(1U)); });
  suite.add<say_process>("say1").env("WORD", "one");
  suite.add<say_process>("say2");
  suite.add("say3crash", [] { std::abort(); });
  suite.add("say4skip", [] { benchrun::skip("not here"); });
  suite.add<say_process>("say5");
  suite.add("spawns", [] { if (std::system("./pie -l costs") != 0) throw "its child failed"; });
}

int main(int argc, char** argv) {
  int local = 0;
  for (int i = 1; i < argc; ++i) {
    if (std::strcmp(argv[i], "leave") == 0) return 7;
    if (std::strcmp(argv[i], "hang") == 0) pause();
    if (std::strcmp(argv[i], "where") == 0) std::printf("@%lu\\n", (unsigned long)&local % 4096 / 64);
    if (std::strcmp(argv[i], "code") == 0) std::printf("@%p\\n", (void*)&churn);
    if (std::strncmp(argv[i], "cost=", 5) == 0) cost = std::atoi(argv[i] + 5);
  }
  if (std::strstr(argv[0], "slow")) cost *= 2;
  set_up = true;
  return benchrun_main(argc, argv);
}
"""

PLAIN_C = (SOURCE / "samples" / "38_plain_c.c").read_text() + "#include <benchrun/program.h>\n"

POOL = """
#include <string.h>
static char pool[64 << 20] __attribute__((aligned(16))), *next = pool;
void* malloc(size_t size) { char* block = next + 16; *(size_t*)next = size; next += (size + 31) & ~15UL; return block; }
void free(void* block) { (void)block; }
void* calloc(size_t count, size_t size) { char* volatile block = malloc(count * size); return block; }
void* realloc(void* old, size_t size) {
  const size_t had = old ? ((size_t*)old)[-2] : 0;
  return memcpy(malloc(size), old, had < size ? had : size);
}
void* aligned_alloc(size_t unit, size_t size) { return (void*)(((size_t)malloc(size + unit) + unit - 1) & -unit); }
"""

FEW_PAIRS = ["--min-pairs", 6, "--budget", "1ms"]
FOREIGN = '#include <stdio.h>\nint main(void) { return fopen("was-run", "w") == NULL; }\n'


class WithC(Case):
    def compile_c(self, name, source, *flags):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        (self.folder / "source.c").write_text(source)
        self.execute("gcc", "-O2", INCLUDE, "source.c", *flags, "-o", path)
        return path


@unsanitized("a sanitized worker cannot be loaded into a plain program")
class Native(Case):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory(prefix="benchrun-test-")
        cls.addClassCleanup(folder.cleanup)
        cls.built = Path(folder.name)
        (cls.built / "suite.cpp").write_text(SUITE)
        for command in (
            ["-c", "-std=c++17", "-O2", "-fPIE", INCLUDE, f"-I{SOURCE / 'test' / 'plugins'}", "suite.cpp"],
            ["suite.o", "-pie", "-ldl", "-o", "pie"],
            ["suite.o", "-no-pie", "-Wl,--gc-sections,-z,dynamic-undefined-weak", "-static-libstdc++", "-ldl", "-o", "fixed"],
        ):
            subprocess.run(["g++", *command], cwd=cls.built, check=True)

    def setUp(self):
        super().setUp()
        for name in "pie", "fixed":
            shutil.copy(self.built / name, self.folder)

    def test_its_main_runs_first_with_the_arguments(self):
        for program in "pie", "fixed":
            entry = self.result(program, "costs", *QUICK, *FAKE_CLOCK, "-t", 2, "--", "cost=250")
            self.assertEqual(score(entry), 250)
            self.assertEqual(entry["benchrun"]["plugin"]["path"], str((self.folder / program).resolve()))
            self.assertRegex(entry["benchrun"]["plugin"]["buildId"], "^[0-9a-f]{16,}$")

    def test_a_stripped_program_keeps_its_mark(self):
        self.execute("strip", "fixed")
        self.assertIn("P.costs", self.benchrun("fixed", "-l").stdout)

    def test_compare(self):
        shutil.copy(self.folder / "fixed", self.folder / "slow")
        document = self.results("compare", "pie", "slow", "costs", *FEW_PAIRS, *FAKE_CLOCK, status=3)
        (row,) = document["comparisons"]
        self.assertEqual(row["verdict"], "slower")
        self.assertAlmostEqual(row["change"], 1, places=3)
        self.assertEqual(document["warnings"], [])

    def test_the_locals_of_main_lie_alike_on_both_sides_whatever_the_path(self):
        longer = "copy" + "y" * 150
        shutil.copy(self.folder / "fixed", self.folder / longer)
        done = self.benchrun("compare", "fixed", longer, "costs", *FEW_PAIRS, *FAKE_CLOCK, "--", "where")
        places = traced(done)[2:]
        self.assertEqual(places[-8::2], places[-7::2])
        self.assertGreater(len(set(places)), 2)

    def test_a_pair_of_movable_programs_never_shares_an_address(self):
        if Path("/proc/sys/kernel/randomize_va_space").read_text().strip() == "0":
            self.skipTest("addresses are not randomised here")
        addresses = traced(self.benchrun("compare", "pie", "pie", "costs", *FEW_PAIRS, *FAKE_CLOCK, "--", "code"))
        self.assertGreater(len(addresses), 6)
        self.assertEqual(len(set(addresses)), len(addresses))

    def test_a_word_is_a_further_program_or_a_pattern(self):
        self.assertEqual(self.benchrun("pie", "fixed", "costs", "-l").stdout.split(), ["fixed:P.costs", "pie:P.costs"])
        shutil.copy(self.folder / "pie", self.folder / "costs")
        self.assertEqual(self.benchrun("./costs", "costs", "-l").stdout.split(), ["P.costs"])
        self.assert_refused(["pie", BENCHRUN], "not built with benchrun's headers")

    def test_profilers(self):
        for program in "pie", "fixed":
            entry = self.result(program, "allocates", *QUICK, "-prof", "alloc", "-prof", "rusage")
            self.assertEqual(score(entry, "alloc.rate.norm"), 8)
            for profiler in "stack", "asm":
                done = self.benchrun(program, "churns", "-f", 1, "-wi", 0, "-i", 1, "-r", "300ms", "-prof", profiler)
                self.assertIn("churn(unsigned int)", done.stdout + done.stderr)

    def test_without_forks_trials_share_a_process_until_one_ends_it(self):
        done = self.benchrun("pie", "say", "-f", 0, "-bm", "ss", "-wi", 0, "-i", 1, status=1)
        first, second, last = (line.split() for line in traced(done))
        self.assertEqual((first[1], second[1]), ("one", "-"))
        self.assertEqual(first[0], second[0])
        self.assertNotEqual(first[0], last[0])
        for words in "SIGABRT", "not here", "not-forked":
            self.assertIn(words, done.stdout)

    def test_shards_and_limits(self):
        arguments = ["pie", "fixed", "costs", *QUICK, *FAKE_CLOCK]
        for index, name in (1, "fixed:P.costs"), (2, "pie:P.costs"):
            self.benchrun(*arguments, "--shard", f"{index}/2", "-rff", f"{index}.json")
            self.assertEqual(self.result("report", f"{index}.json", status=None)["benchmark"], name)
        (self.folder / "limits").write_text(self.benchrun("limits", "1.json", "2.json").stdout)
        self.benchrun(*arguments, "--limits", "limits")
        self.benchrun(*arguments, "--limits", "limits", "--", "cost=900", status=3)

    def test_wrap_and_replay(self):
        done = self.benchrun("pie", "say2", "--smoke", "--wrap", "env WORD=wrapped")
        self.assertEqual({line.split()[1] for line in traced(done)}, {"wrapped"})
        done = self.benchrun("pie", "fixed", "pie:P.say3crash", "--smoke", status=1)
        replay = shlex.split(done.stderr.split("Replay: ")[1].splitlines()[0])
        self.assertIn("SIGABRT", self.execute(*replay, status=1).stdout)

    def test_started_by_hand_it_hands_itself_to_the_runner(self):
        in_path = {"PATH": f"{BENCHRUN.parent}:{os.environ['PATH']}"}
        self.assertEqual(self.execute("./pie", "-l", "churns", env=in_path).stdout.split(), ["P.churns"])
        self.execute("./fixed", "say3crash", "--smoke", env={"BENCHRUN_RUNNER": str(BENCHRUN)}, status=1)
        self.assertIn("BENCHRUN_RUNNER", self.execute("./pie", env={"PATH": "/nowhere"}, status=2).stderr)

    def test_a_program_that_a_fork_starts_is_no_fork(self):
        self.benchrun("pie", "spawns", "--smoke", env={"BENCHRUN_RUNNER": str(BENCHRUN)})

    def test_a_main_that_does_not_hand_over(self):
        self.assert_refused(["pie", "--", "leave"], "status 7 before its main() called benchrun_main()")
        self.assert_refused(["pie", "-to", "300ms", "--", "hang"], "timed out")


@unsanitized("a sanitized worker cannot be loaded into a plain program")
class InC(WithC):
    def test_an_allocator_that_is_linked_in(self):
        program = self.compile_c("pooled", PLAIN_C + POOL + "BENCHRUN_MAIN();", "-fno-builtin", "-fno-pie", "-no-pie", "-ldl")
        arguments = [program, "consumed", "-p", "length=100", *QUICK]
        self.assertNotIn("inactive-allocator", warning_ids(self.result(*arguments)))
        failure = self.result(*arguments, "-prof", "alloc", status=1)["benchrun"]["failure"]
        self.assertIn("pooled has its own malloc", failure["message"])

    def test_a_library_that_is_missing(self):
        library = self.compile_c("libgone.so", "int gone;", "-shared")
        program = self.compile_c("needy", PLAIN_C + "BENCHRUN_MAIN();", "-L.", "-Wl,--no-as-needed", "-lgone", "-ldl")
        library.unlink()
        self.assert_refused([program], "libgone.so", "before it had started")

    def test_benchrun_add_executable(self):
        (self.folder / "setup.c").write_text(
            '#include <benchrun/program.h>\nint main(int c, char** v) { puts("@own"); return benchrun_main(c, v); }\n'
        )
        (self.folder / "CMakeLists.txt").write_text(f"""
            cmake_minimum_required(VERSION 3.22)
            project(user C)
            add_subdirectory("{SOURCE}" benchrun)
            enable_testing()
            benchrun_add_executable(plain "{SOURCE}/samples/38_plain_c.c" SMOKE_TEST)
            add_library(setup STATIC setup.c)
            target_link_libraries(setup PRIVATE benchrun::api)
            benchrun_add_executable(own "{SOURCE}/samples/38_plain_c.c")
            target_link_libraries(own setup)""")
        self.execute("cmake", "-B", "build", "-G", "Ninja", f"-DBENCHRUN_EXECUTABLE={BENCHRUN}")
        self.execute("cmake", "--build", "build")
        self.execute("ctest", "--test-dir", "build", "--no-tests=error")
        self.assertIn("PlainC.consumed", self.execute("build/plain", "-l").stdout)
        self.assertEqual(traced(self.benchrun("build/own", "-l")), ["own"])
        self.assert_refused(["build", "-l"], "for the folder, write build/")


class Refused(WithC):
    def refuse(self, program, *causes):
        self.assert_refused([program], *causes)
        self.assert_refused(["compare", program, program], *causes)
        self.assertFalse((self.folder / "was-run").exists())

    def test_other_executables_are_never_run(self):
        for flag in "-pie", "-no-pie", "-static":
            self.refuse(self.compile_c("other", FOREIGN, flag), "not built with benchrun's headers", "benchrun_add_executable")
        script = self.folder / "script"
        script.write_text("#!/bin/sh\ntouch was-run\n")
        script.chmod(0o755)
        self.assert_refused([script], "it is a script")

    def test_the_real_google_benchmark(self):
        self.refuse(self.compile_c("real", FOREIGN, "-Wl,--no-as-needed", "-lbenchmark"), "uses Google Benchmark", "benchrun build")

    def test_our_headers_without_the_call(self):
        self.refuse(self.compile_c("silent", PLAIN_C + FOREIGN, "-ldl"), "call benchrun_main(argc, argv)")

    def test_programs_that_cannot_work(self):
        source = PLAIN_C + "BENCHRUN_MAIN();"
        for flag in "-static", "-static-pie":
            self.refuse(self.compile_c("static", source, flag, "-ldl"), "fully static", "without -static")
        program = self.compile_c("whole", source, "-ldl")
        program.chmod(0o644)
        self.refuse(program, "chmod +x")
        program.write_bytes(program.read_bytes()[:5000])
        self.refuse(program, "truncated")
        self.assert_refused([".", "-l"], "cannot load")


@unsanitized("a sanitized worker cannot be loaded into a plain program")
class Trees(WithC):
    def place(self, source, *paths):
        for path in paths:
            (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(source, self.folder / path)

    def names(self, *arguments):
        return self.benchrun(*arguments, "-l").stdout.splitlines()

    def program(self):
        return self.compile_c("program", PLAIN_C + "BENCHRUN_MAIN();", "-ldl")

    def test_what_is_not_ours_is_passed_over(self):
        helper = self.compile_c("tree/lib/libhelp.so", PLAIN_C.replace("PlainC", "Help"), "-shared", "-fPIC", "-Wl,-soname,libhelp.so")
        linked = ["-Wl,--no-as-needed", helper, f"-Wl,-rpath,{helper.parent}", "-ldl"]
        program = self.compile_c("tree/a/b/c/bench", PLAIN_C + "BENCHRUN_MAIN();", *linked)
        self.compile_c("tree/tool", FOREIGN)
        self.compile_c("tree/libplain.so", "int x;", "-shared")
        self.compile_c("tree/a/bench.o", PLAIN_C + "BENCHRUN_MAIN();", "-c")
        self.place(plugin("timed"), "tree/x/timed.so")
        self.place(program, "tree/.git/bench", "tree/CMakeFiles/trial")
        self.execute("objcopy", "--only-keep-debug", program, "tree/bench.debug")
        (self.folder / "tree/a/loop").symlink_to("..")
        (self.folder / "tree/again").symlink_to(program)
        (self.folder / "tree/dangling").symlink_to("nothing")
        os.mkfifo(self.folder / "tree/pipe")
        self.assertEqual(self.names("tree"), sorted(self.names(plugin("timed")) + ["PlainC.consumed", "PlainC.discarded"]))
        self.assertFalse((self.folder / "was-run").exists())

    def test_a_folder_of_plugins_stands_for_those_alone(self):
        self.place(plugin("timed"), "folder/timed.so", "folder/old/timed.so")
        self.place(self.program(), "folder/bench")
        self.assertEqual(self.names("folder"), self.names(plugin("timed")))

    def test_only_names_that_collide_are_qualified(self):
        self.place(self.program(), "tree/x/bench", "tree/y/bench", "tree/y/other")
        self.compile_c("tree/half.so.1", PLAIN_C.replace("PlainC.discarded", "Alone"), "-shared", "-fPIC")
        expected = ["Alone"] + [f"{owner}:PlainC.consumed" for owner in ("half", "other", "x/bench", "y/bench")]
        self.assertEqual(self.names("tree", "-e", "discarded"), expected)
        rows = self.results("tree", "-e", "discarded", "-p", "length=1", *QUICK, "-wm", "BULK")
        self.assertEqual([row["benchmark"] for row in rows], expected)
        self.assertEqual(self.names("tree/x/bench", "tree/y/other", "other:.*cons"), ["other:PlainC.consumed"])

    def test_a_collision_on_one_side_qualifies_both(self):
        self.place(self.program(), "old/x/bench", "new/x/bench", "new/y/bench")
        options = ["consumed", "-p", "length=1"]
        for side in "old", "new":
            self.benchrun(side, *options, "-f", 3, "-wi", 0, "-i", 1, "-r", "1ms", "-rff", f"{side}.json")
        for arguments in ["old", "new", *options, *FEW_PAIRS], ["old.json", "new.json"]:
            document = self.results("compare", *arguments, status=None)
            self.assertEqual([row["benchmark"] for row in document["comparisons"]], ["x/bench:PlainC.consumed"])
            self.assertEqual([row["benchmark"] for row in document["added"]], ["y/bench:PlainC.consumed"])
            self.assertEqual(document["removed"], [])


@unsanitized("a sanitizer takes the place of the loader's TLS")
class StaticTls(WithC):
    def test_a_plugin_that_needs_it_loads(self):
        variable = '__thread char held[300000] __attribute__((tls_model("initial-exec")));\nchar* use(void) { return held; }'
        library = self.compile_c("tls.so", PLAIN_C + variable, "-shared", "-fPIC")
        for forks in 1, 0:
            entry = self.result(library, "consumed", "-p", "length=100", "-f", forks, *QUICK[2:], "-t", 2)
            self.assertGreater(score(entry), 0)
