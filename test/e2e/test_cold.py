"""--cold: the caches are emptied before each call, outside the clock. Lesson 48 shows that they really are."""

from harness import BUILD, FAKE_CLOCK, PLUGIN_FLAGS, QUICK, SOURCE, Case, plugin, score, unsanitized, warning_ids

COLD = plugin("cold")
GBENCH = BUILD / "test" / "gbench" / "cold.so"
SPY = [*FAKE_CLOCK, "--preload", plugin("eviction_spy")]
FORK = [*SPY, "-wi", "1", "-w", "2ms", "-i", "2", "-r", "5ms", "-tu", "us"]
SHORT = [*FORK, "-f", "1"]


@unsanitized("it replaces open(), and the clock")
class Cold(Case):
    def test_the_benchmarks_notice_a_warm_call(self):
        for entry in self.results(COLD, "Cold", *SHORT, status=1):
            self.assertEqual(entry["benchrun"]["failure"]["message"], "a warm call")

    def test_each_call_is_cold_in_every_mode_and_only_the_call_is_timed(self):
        entries = self.results(COLD, "Cold", "--cold", "-bm", "all", "-bs", "3", *SHORT)
        self.assertEqual(len(entries), 16)
        for entry in entries:
            with self.subTest(entry["benchmark"], mode=entry["mode"]):
                microseconds = 1 / score(entry) if entry["mode"] == "thrpt" else score(entry)
                self.assertAlmostEqual(microseconds, 30, delta=0.05)
                self.assertIs(entry["benchrun"]["cold"], True)

    def test_evictions_count_toward_the_length_of_an_iteration(self):
        entry = self.result(COLD, "Cold.plain", "--cold", *SHORT)
        self.assertEqual(entry["benchrun"]["forkOperations"], [10])

    def test_a_batch_that_would_take_too_long_is_refused_at_once(self):
        entry = self.result(COLD, "Cold.plain", "--cold", "-bm", "ss", "-bs", "1000000", *SHORT, status=1)
        self.assertIn("1000000 calls would take 1000 s", entry["benchrun"]["failure"]["message"])

    def test_the_setter_concerns_its_own_benchmark_and_the_table_shows_it(self):
        entries = self.by_name(COLD, "declared|either", *SHORT)
        self.assertEqual(score(entries["Other.declared"]), 10)
        self.assertNotIn("cold", entries["Other.either"]["benchrun"])
        self.assertRegex(self.benchrun(COLD, "declared", *SHORT).stdout, r"Other.declared .* cold\n")

    def test_google_benchmarks_loops(self):
        entries = self.by_name(GBENCH, "--cold", *SHORT)
        self.assertEqual(len(entries), 5)
        for name, entry in entries.items():
            with self.subTest(name):
                self.assertAlmostEqual(score(entry), 10)
                self.assertEqual("partly-cold" in warning_ids(entry), name == "InBatches")
        self.assertLess(score(entries["Paused/process_time"], "process_cpu_time"), 11_000)

    def test_a_plugin_in_c_from_the_first_release(self):
        self.execute("gcc", *PLUGIN_FLAGS, SOURCE / "test" / "abi1" / "plugin.c", "-o", "first.so")
        entries = self.results("first.so", "counted", "--cold", *QUICK, "--", "returned")
        self.assertEqual([score(entry) for entry in entries], [1000, 5000])

    def test_both_sides_of_a_comparison_are_cold(self):
        (row,) = self.results("compare", COLD, COLD, "Cold.fresh", "--cold", *SPY, "--budget", "300ms")["comparisons"]
        self.assertEqual([row["baseScore"], row["newScore"]], [10_000, 10_000])
        self.assertIn("cold", row["note"])

    def test_warm_against_cold_is_never_compared_unnoticed(self):
        for name, flags in ("warm.json", []), ("cold.json", ["--cold"]):
            self.benchrun(COLD, "either", *FORK, "-f", "3", *flags, "-rf", "json", "-rff", name)
        sides = ["--base", "Other.either", "--new", "Other.declared", *SPY, "--budget", "300ms"]
        for arguments, expected in [
            (["warm.json", "cold.json"], True),
            (["cold.json", "cold.json"], False),
            ([COLD, *sides], True),
        ]:
            (row,) = self.results("compare", *arguments)["comparisons"]
            self.assertEqual("warm-and-cold" in [warning["id"] for warning in row["warnings"]], expected)

    def test_warnings(self):
        for flags, expected in [
            (["--env", "FAKE_CLOCK_READ_NS=100"], []),
            (["--env", "FAKE_CLOCK_READ_NS=2000"], ["timer-bound"]),
            (["-t", "2"], ["cold-threads"]),
        ]:
            found = warning_ids(self.result(COLD, "either", "--cold", *SHORT, *flags))
            self.assertEqual([id for id in found if id in ("timer-bound", "cold-threads", "partly-cold")], expected)


class BesideOtherThreads(Case):
    def test_memory_may_be_unmapped_during_an_eviction(self):
        self.assertGreater(score(self.result(COLD, "unmaps", "--cold", "-f", "1", "-wi", "0", "-i", "1", "-r", "300ms")), 0)
