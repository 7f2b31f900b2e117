"""States, fixtures, threads and warmup modes, as a benchmark sees them."""

import os
from collections import Counter

from harness import BUILD, Case, plugin, traced, unsanitized, warning_ids

TRACED = plugin("traced")
SHOT = ["-f", "1", "-bm", "ss"]


class Traced(Case):
    def trace(self, *arguments, **options):
        return traced(self.benchrun(TRACED, *arguments, **options))


class Fixtures(Traced):
    def test_each_level_runs_exactly_as_often_as_it_should(self):
        for mode in ("thrpt", "avgt", "sample", "ss"):
            with self.subTest(mode=mode):
                lines = self.trace("Traced.counts", "-f", 2, "-wi", 1, "-i", 2, "-w", "1ms", "-r", "1ms", "-bm", mode)
                self.assertEqual([line.split()[0] for line in lines], ["setup", "counts"] * 2)
                for line in lines[1::2]:
                    begun, ended, before, after, calls = map(int, line.split()[1:])
                    self.assertEqual((begun, ended, before, after), (3, 3, calls, calls))

    def test_a_single_shot_makes_no_hidden_calls(self):
        lines = self.trace("Traced.counts", *SHOT, "-wi", 1, "-wbs", 2, "-i", 2, "-bs", 5, "-t", 2)
        self.assertEqual([line for line in lines if line != "setup"], ["counts 3 3 12 12 12"] * 2)

    def test_nothing_is_set_up_when_listed_or_filtered_out(self):
        self.assertEqual(self.trace("-lp"), [])
        self.assertEqual(self.trace("Traced.settings", *SHOT), ["Traced.settings 0 0 of 1 x1"])

    def test_dependencies_are_set_up_first_and_torn_down_last(self):
        expected = "+r +m +l (r (m (l <r <m <l call >l >m >r )l )m )r -l -m -r"
        self.assertEqual(" ".join(self.trace("Traced.order", *SHOT)), expected)

    def test_a_skip_tears_down_what_was_set_up_and_is_no_failure(self):
        self.assertEqual(self.trace("Traced.skips"), ["+r", "-r"])
        entry = self.result(TRACED, "Traced.skips")
        self.assertEqual(entry["primaryMetric"]["score"], "NaN")
        self.assertIn("not on this machine", str(entry["benchrun"]))
        self.assertNotIn("failure", entry["benchrun"])

    def test_after_a_skip_each_state_is_torn_down_once_on_its_own_thread(self):
        self.assertCountEqual(self.trace("Traced.skipsLate", "-t", 3), ["home"] * 3 + ["everyone 0"])


class Scopes(Traced):
    def test_thread_states_are_built_on_their_thread_and_padded(self):
        *threads, shared = self.trace("Traced.scopes", *SHOT, "-t", 4)
        self.assertEqual(shared, "everyone 404")
        self.assertEqual({line.split()[2] for line in threads}, {"1"})
        addresses = {int(line.split()[1], 16) for line in threads}
        self.assertEqual([address % 128 for address in addresses], [0] * 4)

    def test_scope_can_be_overridden(self):
        *threads, shared = self.trace("Traced.scopes", *SHOT, "-t", 4, "--scope", "Own=benchmark")
        self.assertEqual((len({line.split()[1] for line in threads}), shared), (1, "everyone 101"))

    def test_threads_fill_groups_member_by_member_and_are_rounded_up(self):
        seats = sorted(line.split()[1:] for line in self.trace("Traced.seats", *SHOT, "-t", 4))
        self.assertEqual(
            [" ".join(seat[:-1]) for seat in seats],
            [
                "0/6 write 0/2 0/3 0/2 0/2",
                "1/6 write 0/2 1/3 0/2 1/2",
                "2/6 read 0/2 2/3 1/2 0/1",
                "3/6 write 1/2 0/3 0/2 0/2",
                "4/6 write 1/2 1/3 0/2 1/2",
                "5/6 read 1/2 2/3 1/2 0/1",
            ],
        )
        teams = [seat[-1] for seat in seats]
        self.assertEqual(teams, [teams[0]] * 3 + [teams[3]] * 3)
        self.assertNotEqual(teams[0], teams[3])


class Threads(Traced):
    def test_a_spinning_ping_pong_ends_through_control(self):
        one_cpu = ["--pin", min(os.sched_getaffinity(0))]
        for extra in ([], one_cpu, ["-si", "false"], [*one_cpu, "-t", 4]):
            with self.subTest(extra=extra):
                entries = self.results(TRACED, "pingPong", "-f", 1, "-wi", 1, "-i", 2, "-r", "10ms", "-w", "5ms", "-bm", "all", *extra)
                self.assertEqual(len(entries), 4)
                for entry in entries:
                    self.assertLessEqual({"ping", "pong"}, set(entry["secondaryMetrics"]))

    def test_max_threads_and_pinning_keep_to_the_allowed_cpus(self):
        allowed = sorted(os.sched_getaffinity(0))
        seen = sorted(tuple(map(int, line.split()[1:])) for line in self.trace("Traced.cpu", *SHOT, "-t", "max", "--pin", ",".join(map(str, allowed))))
        self.assertEqual(seen, [(index, 1, cpu) for index, cpu in enumerate(allowed)])

        confined = {"preexec_fn": lambda: os.sched_setaffinity(0, {allowed[-1]})}
        self.assertEqual(self.trace("Traced.cpu", *SHOT, "-t", "MAX", **confined), [f"cpu 0 1 {allowed[-1]}"])
        self.assert_refused([TRACED, "--pin", allowed[-1] + 1], "may not use CPU", **confined)


class Forks(Traced):
    def processes(self, *arguments):
        return [line.split()[1:] for line in self.trace("Traced.process", "-bm", "ss", *arguments)]

    @unsanitized("the sanitizer's allocator ignores the seeded heap offset")
    def test_each_fork_is_fresh_and_a_seed_repeats_them(self):
        first = self.processes("-f", 6, "-wf", 2, "--seed", 7)
        ids, seeds, offsets, folders, _ = map(set, zip(*first))
        self.assertEqual([len(ids), len(seeds), len(folders)], [8, 8, 8])
        self.assertGreater(len(offsets), 4)
        self.assertEqual([fork[1:3] for fork in self.processes("-f", 6, "-wf", 2, "--seed", 7)], [fork[1:3] for fork in first])
        self.assertNotEqual(self.processes("-f", 1, "--seed", 8)[0][1], first[2][1])

    @unsanitized("the host is built without TSan", only="thread")
    def test_environment_and_arguments_reach_the_fork(self):
        for forks in (1, 0):
            self.assertEqual(self.processes("-f", forks)[0][-1], "declared")
            lines = self.trace("Traced.process", "-bm", "ss", "-f", forks, "--env", "WORD=a=b", "--", "-l", "two words")
            self.assertEqual([lines[0].split()[-1], *lines[1:]], ["a=b", "arg -l", "arg two words"])

    def test_a_library_with_awkward_characters_can_be_preloaded(self):
        library = self.folder / "a b:c.so"
        library.write_bytes((BUILD / "test/plugins/libfake_clock.so").read_bytes())
        entry = self.result(plugin("timed"), "Timed.tenMs", *SHOT, "--preload", library.name)
        self.assertEqual(entry["primaryMetric"]["score"], 1e7)

    @unsanitized("the host is built without TSan", only="thread")
    def test_no_fork_runs_in_the_host_with_a_warning(self):
        entry = self.result(TRACED, "Traced.counts", "-f", 0, "-i", 2, "-wi", 0, "-r", "1ms")
        self.assertEqual((entry["forks"], len(entry["primaryMetric"]["rawData"])), (0, 1))
        self.assertIn("not-forked", warning_ids(entry))

    def test_typed_parameters_and_settings_are_readable(self):
        self.assertEqual(self.trace("Traced.values", *SHOT), ["1 0.1 1 [a,b]"])
        given = ["-p", "whole=-5", "-p", "real=1e3", "-p", "flag=FALSE", "-p", "text=x\\,y"]
        self.assertEqual(self.trace("Traced.values", *SHOT, *given), ["-5 1000 0 [x,y]"])
        self.assertIn("does not fit", self.benchrun(TRACED, "Traced.values", *SHOT, "-p", "whole=70000", status=1).stdout)
        self.assertEqual(
            self.trace("Traced.settings", *SHOT, "-wi", 1, "-i", 2, "-opi", 7),
            ["Traced.settings 1 0 of 2 x7", "Traced.settings 0 0 of 2 x7", "Traced.settings 0 1 of 2 x7"],
        )


class WarmupModes(Traced):
    def first_fork(self, *arguments):
        lines = self.trace("--order", "sequential", *arguments)
        return lines[: next(i for i, line in enumerate(lines) if "measured" in line) + 1]

    def test_individual_and_bulk(self):
        self.assertEqual(self.first_fork("Warm"), ["a warm 1", "a measured 1"])
        self.assertEqual(self.first_fork("Warm.a", "-wmb", "Warm.b"), ["b warm 1", "a warm 2", "a measured 2"])
        self.assertEqual(self.first_fork("Warm", "-wm", "BULK"), ["a warm 1", "b warm 2", "a measured 3"])
        self.assertEqual(self.first_fork("Warm", "-wm", "bulk_indi"), ["a warm 1", "b warm 2", "a warm 3", "a measured 3"])

    def assert_shuffled_passes(self, calls, paths):
        passes = [tuple(calls[i : i + 3]) for i in range(0, len(calls), 3)]
        self.assertEqual({tuple(sorted(one)) for one in passes}, {paths})
        self.assertGreater(len(Counter(passes[:16])), 3)

    def test_mixed_drives_the_suite_and_its_extra_paths_on_scratch_states(self):
        *mixed, warm, measured = self.first_fork("Warm.a", "-wm", "MIXED", "-w", "0", "--seed", 1)
        self.assertEqual([warm, measured], ["a warm 4", "a measured 4"])
        self.assert_shuffled_passes(mixed, ("a warm 1", "b warm 2", "miss warm 3"))
        self.assertEqual(self.first_fork("Warm.a", "-wm", "MIXED", "-w", "0", "--seed", 1)[:-2], mixed)
        self.assertNotEqual(self.first_fork("Warm.a", "-wm", "MIXED", "-w", "0", "--seed", 2)[:-2], mixed)
        self.assertNotIn("miss", self.benchrun(TRACED, "-l").stdout)

    def test_the_helper_mixes_explicit_paths(self):
        calls = self.trace("Traced.mixes", *SHOT, "--seed", 1)
        self.assertEqual(len(calls), 600)
        self.assert_shuffled_passes(calls, ("a", "b", "c"))

    @unsanitized("the plugin and the sanitizer both replace malloc")
    def test_mixed_passes_do_not_allocate(self):
        counting = """
            #include <benchrun/benchrun.hpp>
            extern "C" void* __libc_malloc(size_t);
            static long allocations;
            extern "C" [[gnu::visibility("default")]] void* malloc(size_t n) { ++allocations; return __libc_malloc(n); }
            BENCHRUN_SUITE(S, suite) {
              suite.add("a", benchrun::fresh([] { return 1; }, [](int& x) { return x; })).bytes(1);
              suite.warmup_path("watch", [] { std::fprintf(stderr, "@%ld\\n", allocations); });
            }"""
        library = self.compile_plugin("counting", counting)
        counts = traced(self.benchrun(library, *SHOT, "-wm", "MIXED", "--preload", library))
        self.assertGreaterEqual(len(counts), 16)
        self.assertEqual(set(counts), {counts[0]})
        self.assertNotEqual(counts[0], "0")
