"""Google Benchmark sources as plugins."""

import json
import unittest

from harness import BUILD, FAKE_CLOCK, INCLUDE, QUICK, SOURCE, Case, has_rates_per_thread, score, unsanitized

FOLDER = BUILD / "test" / "gbench"
FEATURES, LOOPS, MISUSE = (FOLDER / f"{name}.so" for name in ("features", "loops", "misuse"))
REFERENCE = FOLDER / "gbench_reference"
COMPAT = f"-I{SOURCE / 'plugin-api/include/benchrun/compat'}"
FAKE = [*FAKE_CLOCK, "-to", "60s", "-f", "1", "-wi", "1", "-w", "2ms", "-i", "2", "-r", "5ms"]
HEADER = "#include <benchmark/benchmark.h>\n"
IDLE = HEADER + "void Idle(benchmark::State& state) { for (auto _ : state) {} }\n"


@unittest.skipUnless(REFERENCE.exists(), "needs Google Benchmark")
class AgainstTheRealLibrary(Case):
    def test_names_are_identical(self):
        theirs = self.execute(REFERENCE, "--benchmark_list_tests", "abc").stdout.splitlines()
        ours = self.benchrun(FEATURES, "-l", "--", "abc").stdout.splitlines()
        self.assertIn("Main/3", ours)
        self.assertEqual(sorted(ours), sorted(theirs))

    def test_counters_are_identical(self):
        output = self.execute(REFERENCE, "--benchmark_filter=Counters", "--benchmark_format=json").stdout
        ours = self.by_name(FEATURES, "Counters", "-f", "1", "-i", "3")
        rows = json.loads(output)["benchmarks"]
        self.assertEqual(len(rows), 2)
        for row in rows:
            if row["threads"] > 1 and has_rates_per_thread(json.loads(output)):
                continue
            entry = ours[row["name"]]
            self.assertAlmostEqual(score(entry), 1e6, delta=1e-3)
            self.assertEqual(len(entry["secondaryMetrics"]), 12)
            for name in entry["secondaryMetrics"]:
                with self.subTest(benchmark=row["name"], counter=name):
                    theirs = row[f"{name}_per_second" if name in ("bytes", "items") else name]
                    self.assertAlmostEqual(score(entry, name) / theirs, 1)


class Features(Case):
    def test_every_feature_runs(self):
        self.assertIn("a label", self.benchrun(FEATURES, "--smoke", "--allow-skip", "NotOnThisCpu").stdout)

    def test_an_array_argument_is_copied(self):
        self.assertEqual(self.result(FEATURES, "Buffer", *QUICK)["benchrun"]["label"], "first")

    def test_setters_become_settings(self):
        entry = self.result(FEATURES, "Idle/min_time")
        self.assertEqual((entry["forks"], entry["measurementTime"], entry["warmupTime"]), (2, "2000 us", "400 us"))
        entry = self.result(FEATURES, "iterations:200000", "-f", "1")
        self.assertEqual((entry["mode"], entry["primaryMetric"]["scoreUnit"]), ("ss", "us/op"))

    def test_what_is_ignored_is_said_once(self):
        log = self.benchrun(FEATURES, "Sorted", *QUICK, "--", "--benchmark_repetitions=3").stderr
        self.assertEqual(log.count("Complexity() has an effect only in a program that is started by hand"), 1)
        self.assertEqual(log.count("--benchmark_repetitions is ignored; benchrun has -f"), 1)

    def test_benchmark_filter(self):
        listed = self.benchrun(FEATURES, "-l", "--", "--benchmark_filter=^Main(L|F)").stdout.split()
        self.assertEqual(sorted(listed), ["MainFunction", "MainLambda/1"])
        self.assert_refused([FEATURES, "--", "--benchmark_filter=("], "not a regular expression")


class Loops(Case):
    def test_only_the_loop_is_timed_in_every_mode(self):
        for mode in ("avgt", "sample", "ss", "thrpt"):
            entries = self.by_name(LOOPS, "-e", "Together|threads:3", "-bm", mode, "-tu", "ns", *FAKE)
            self.assertEqual(len(entries), 15)
            for name, entry in entries.items():
                with self.subTest(mode=mode, benchmark=name):
                    self.assertAlmostEqual(1 / score(entry) if mode == "thrpt" else score(entry), 1000, delta=2)

    def test_what_comes_late_works_in_a_smoke_test_and_in_a_comparison(self):
        self.benchrun(LOOPS, "Late", *FAKE_CLOCK, "--smoke")
        options = [*FAKE_CLOCK, "--min-pairs", "3", "--budget", "1ms"]
        rows = self.results("compare", LOOPS, LOOPS, "Late", *options)["comparisons"]
        self.assertEqual([round(row["newScore"]) for row in rows], [1000] * 2)

    def test_code_around_the_loop_runs_once_per_fork(self):
        entry = self.result(LOOPS, "RangeFor", *FAKE)
        self.assertEqual(score(entry, "entries"), 1)
        self.assertAlmostEqual(score(entry, "bytes"), 64e6, delta=1)

    def test_iterations_means_exactly_that_many(self):
        for threads in (1, 3):
            entry = self.result(LOOPS, f"SizedByMaxIterations/iterations:12345/threads:{threads}", *FAKE)
            self.assertEqual(score(entry, "calls"), 12345 * threads)

    def test_a_batch_overshoots_the_count(self):
        self.assertEqual(score(self.result(LOOPS, "KeepRunningBatch/7/iterations:10", *FAKE), "calls"), 14)

    def test_max_iterations_grows_although_setup_is_slow(self):
        entry = self.result(LOOPS, "SizedByMaxIterations", *FAKE)
        self.assertEqual(score(entry, "calls"), 1000)
        self.assertAlmostEqual(score(entry, "items"), 1e6, delta=1)

    def test_max_iterations_grows_without_an_iteration_time(self):
        self.assertEqual(score(self.result(LOOPS, "SizedByMaxIterations", *FAKE_CLOCK, "--smoke"), "calls"), 1000)

    def test_threads_enter_and_leave_the_loop_together(self):
        for synchronised in ("true", "false"):
            entries = self.by_name(LOOPS, "Together", "-si", synchronised, *FAKE)
            self.assertEqual(score(entries["Together/threads:3"], "setups"), 1)
            self.assertEqual(score(entries["Together/iterations:4/threads:3"], "setups"), 3)

    def test_threads_that_wait_for_each_other_make_equal_calls(self):
        for mode in ("avgt", "sample", "ss"):
            entries = self.by_name(LOOPS, "InTurns|Counted", "-bm", mode, "-tu", "us", *FAKE)
            self.assertEqual(len(entries), 3)
            for name, entry in entries.items():
                with self.subTest(mode=mode, benchmark=name):
                    self.assertAlmostEqual(score(entry), 200, delta=1)

    def test_threads_that_wait_for_each_other_can_be_compared(self):
        options = [*FAKE_CLOCK, "-to", "60s", "--min-pairs", "3", "--budget", "1ms"]
        rows = self.results("compare", LOOPS, LOOPS, "InTurns/1|Counted", *options)["comparisons"]
        self.assertEqual([round(row["newScore"]) for row in rows], [200_000] * 2)

    def test_a_fixed_count_on_threads_runs_in_any_mode(self):
        entry = self.result(LOOPS, "Together/iterations", "-bm", "avgt", *FAKE)
        self.assertAlmostEqual(score(entry), 100_000, delta=1)

    def test_process_cpu_time_leaves_out_pauses(self):
        self.assertEqual(score(self.result(LOOPS, "Paused/process_time", *FAKE), "process_cpu_time"), 1000)

    def test_a_setting_that_would_falsify_a_fixed_count_is_refused(self):
        entry = self.result(LOOPS, "Together/iterations", "-bs", "5", *FAKE, status=1)
        self.assertIn("leave out -bs", entry["benchrun"]["failure"]["message"])


class Misuse(Case):
    def test_each_failure_names_its_cause(self):
        causes = {
            "ErrorInLoop/threads:3": "SkipWithError: no AVX-512",
            "ErrorInLoop/iterations:5/threads:3": "SkipWithError: no AVX-512",
            "ErrorAfterLoop": "SkipWithError: wrong checksum",
            "Throws/threads:2": "out of paper",
            "NoLoop/threads:2": "without running its loop",
            "LeavesEarly": "left its loop early",
            "TwoLoops": "second loop",
            "MissingArgument/1": "range(1)",
            "LateMaxIterations": "inside the loop",
            "OwnThreads": "benchrun starts the threads",
            "LateManualTime/manual_time": "outside the loop",
            "NoManualTime/manual_time": "never called",
        }
        entries = self.by_name(MISUSE, *QUICK, status=1)
        self.assertEqual({name for name, entry in entries.items() if "failure" in entry["benchrun"]}, set(causes))
        for name, cause in causes.items():
            self.assertIn(cause, entries[name]["benchrun"]["failure"]["message"])
        self.assertEqual(score(entries["LateManualTime/iterations:4/manual_time"]), 0.25e9)

    def test_a_skip_releases_the_other_threads(self):
        done = self.benchrun(MISUSE, "SkipBeforeLoop", *QUICK)
        self.assertIn("no device", done.stdout + done.stderr)

    def test_allow_skip_forgives_only_skip_with_error(self):
        self.benchrun(MISUSE, "Error", "--allow-skip", "Error", *QUICK)
        self.benchrun(MISUSE, "Throws", "--allow-skip", "Throws", *QUICK, status=1)

    def test_lists_of_arguments_may_differ_in_length(self):
        self.assertEqual(self.benchrun(MISUSE, "Uneven", "-l").stdout.split(), ["Uneven/first:1", "Uneven/first:1/2"])

    def test_a_repeated_name_is_numbered(self):
        done = self.benchrun(MISUSE, "Twice.*", "-l")
        self.assertEqual(done.stdout.split(), ["Twice", "Twice#2"])
        self.assertIn("registered again", done.stderr)

    def test_unknown_arguments_are_refused(self):
        self.assert_refused([MISUSE, "--", "--fast"], "unrecognized argument: --fast", "main() returned 1")


class Building(Case):
    def build(self, source, *flags, **options):
        return self.compile_plugin("built", source, COMPAT, "-O0", *flags, **options)

    def test_clang_and_main_in_another_file(self):
        (self.folder / "main.cpp").write_text(
            HEADER + "int main() { benchmark::RunSpecifiedBenchmarks(\"-Other\"); }"
        )
        source = IDLE + 'BENCHMARK(Idle); BENCHMARK(Idle)->Name("Other");'
        strict = ["-std=c++11", "-fno-exceptions", "-fno-rtti", "-Wall", "-Wextra", "-Wconversion", "-Werror"]
        built = self.build(source, "main.cpp", *strict, "-Wl,--no-undefined", compiler="clang++")
        self.assertEqual(list(self.by_name(built, *QUICK)), ["Idle"])

    @unsanitized("its runtime cannot be loaded into a running program", only="thread")
    def test_a_program_with_its_benchmarks_in_a_library_and_the_machinery_apart(self):
        (self.folder / "idle.cpp").write_text(IDLE + "BENCHMARK(Idle);")
        (self.folder / "main.cpp").write_text("#define BENCHRUN_GBENCH_IMPLEMENTATION\n" + HEADER + "BENCHMARK_MAIN();")
        compiler = ["g++", COMPAT, INCLUDE, "-DBENCHRUN_GBENCH_SEPARATE", "-fvisibility=hidden"]
        self.execute(*compiler, "-shared", "-fPIC", "idle.cpp", "-o", "libidle.so")
        self.execute(*compiler, "main.cpp", "-Wl,--no-as-needed", self.folder / "libidle.so", "-ldl", "-o", "suite")
        self.assertEqual(list(self.by_name("./suite", *QUICK)), ["Idle"])

    def test_max_iterations_reaches_printf_as_a_number(self):
        source = HEADER + """void Counted(benchmark::State& state) {
              char label[80];
              for (auto _ : state) {}
              std::snprintf(label, sizeof label, "%ld %ld", state.max_iterations, state.iterations());
              state.SetLabel(label);
            }
            BENCHMARK(Counted); BENCHMARK(Counted)->Iterations(7);"""
        for compiler in ("g++", "clang++"):
            for entry in self.results(self.build(source, compiler=compiler), *QUICK):
                self.assertRegex(entry["benchrun"]["label"], r"^(\d+) \1$")

    def test_a_bad_registration_is_refused(self):
        self.assert_refused([self.build(IDLE + "BENCHMARK(Idle)->Range(9, 1);")], "no range from 9 to 1")

    def test_mixing_both_apis_is_refused(self):
        built = self.build(IDLE + "BENCHMARK(Idle);", SOURCE / "samples" / "starter" / "lookup.cpp")
        self.assert_refused([built], "cannot use both")


class Headers(Case):
    def preprocess(self, source, *flags):
        (self.folder / "x.cpp").write_text(source)
        return self.execute("g++", "-fPIC", COMPAT, INCLUDE, *flags, "x.cpp").stdout

    def test_they_include_what_the_real_ones_do_and_no_more(self):
        theirs = """algorithm atomic cassert cstddef cstdint functional initializer_list iostream limits map memory set
            stdint.h string type_traits utility vector"""
        source = "".join(f"#include <{name}>\n" for name in theirs.split())
        for standard in ("-std=c++11", "-std=c++20"):
            ours, allowed = (set(self.preprocess(text, standard, "-M").split()) for text in (HEADER, source))
            self.assertEqual({name for name in ours - allowed if "plugin-api" not in name}, set())
            self.assertEqual(allowed - ours, set())
            ours, allowed = (set(self.preprocess(text, standard, "-E", "-dM").splitlines()) for text in (HEADER, source))
            self.assertEqual([line for line in ours - allowed if not line.startswith("#define BENCH")], [])

    def test_each_part_compiles_alone(self):
        parts = sorted((SOURCE / "plugin-api/include/benchrun/compat/benchmark").glob("*.h"))
        self.assertEqual(len(parts), 13)
        self.execute("clang++", "-std=c++11", "-fsyntax-only", COMPAT, INCLUDE, "-x", "c++-header", *parts)

    def test_a_value_is_hidden_also_where_its_type_is_named(self):
        source = """#include <benchmark/utils.h>
            void unknown();
            void f() { int x = 1; benchmark::DoNotOptimize<int>(x); if (x != 1) unknown(); }"""
        self.assertIn("unknown", self.preprocess(source, "-O2", "-S", "-o", "-"))

    def test_the_corners_of_the_api_compile_strictly(self):
        strict = ["-pedantic", "-Wall", "-Wextra", "-Wshadow", "-Wconversion", "-Wold-style-cast", "-Werror"]
        source = SOURCE / "test/gbench/corners.cpp"
        for compiler, standard in (("g++", "-std=c++11"), ("clang++", "-std=c++17")):
            self.execute(compiler, standard, *strict, "-fPIC", "-fsyntax-only", COMPAT, INCLUDE, source)
