"""The accounting of every mode, exact under the fake clock."""

from harness import FAKE_CLOCK, Case, plugin, score, warning_ids

TIMED = [plugin("timed"), *FAKE_CLOCK]
ONCE = ["-f", "1", "-wi", "1", "-i", "2"]


class Modes(Case):
    def test_latency_is_not_divided_by_threads_and_rates_add_up(self):
        entries = self.results(*TIMED, "Timed.tenMs", *ONCE, "-bm", "all", "-t", "1,2,4,8")
        self.assertEqual([entry["mode"] for entry in entries[::4]], ["thrpt", "avgt", "sample", "ss"])
        for entry in entries:
            with self.subTest(mode=entry["mode"], threads=entry["threads"]):
                expected = (100 * entry["threads"], "ops/s") if entry["mode"] == "thrpt" else (1e7, "ns/op")
                # A sample keeps ten bits.
                self.assertAlmostEqual(score(entry) / expected[0], 1, delta=1 / 512 if entry["mode"] == "sample" else 1e-12)
                self.assertEqual(entry["primaryMetric"]["scoreUnit"], expected[1])

    def test_a_batch_is_one_operation_divided_by_operations_per_call(self):
        for entry in self.results(*TIMED, "Timed.tenMs", *ONCE, "-bm", "all", "-bs", 6, "-opi", 2, "-tu", "ms"):
            with self.subTest(mode=entry["mode"]):
                milliseconds = 1 / score(entry) if entry["mode"] == "thrpt" else score(entry)
                self.assertAlmostEqual(milliseconds, 30, delta=0.06)

    def test_warmup_has_its_own_batch_size(self):
        entry = self.result(*TIMED, "Timed.tenMs", *ONCE, "-bm", "ss", "-wbs", 3, "-tu", "ms")
        self.assertEqual(entry["benchrun"]["warmupScores"], [[30]])
        self.assertEqual(score(entry), 10)

    def test_sampling_sees_the_tail(self):
        entry = self.result(*TIMED, "Timed.tail", *ONCE, "-bm", "sample", "-r", "1090us")
        self.assertEqual([score(entry, label) for label in ("p0.50", "p0.95", "p0.999", "p1.00")], [100, 100, 1000, 1000])
        self.assertEqual(entry["primaryMetric"]["rawDataHistogram"][0][1], [[100, 9900], [1000, 100]])

    def test_parameters_cross_by_name_with_values_in_their_order(self):
        entries = self.results(*TIMED, "Timed.params", *ONCE, "-r", "1ms", "-w", "1ms")
        self.assertEqual([score(entry) for entry in entries], [200, 100, 60, 30, 10, 5])
        self.assertEqual(entries[1]["params"], {"ns": "100", "times": "1"})

    def test_functions_and_templates_can_be_registered(self):
        entries = self.by_name(*TIMED, "function|sized", *ONCE, "-r", "1ms", "-w", "1ms")
        self.assertEqual(
            {name: score(entry) for name, entry in entries.items()},
            {"Timed.function": 3, "Timed.sized<char>": 1, "Timed.sized<double>": 8},
        )

    def test_manual_time_replaces_the_clock(self):
        entries = self.results(*TIMED, "Timed.manual", *ONCE, "-bm", "all")
        self.assertEqual([score(entry) for entry in entries], [4e6, 250, 250, 250])

    def test_a_fixture_can_give_the_time_and_a_state_can_inherit_its_body(self):
        self.assertEqual([score(entry) for entry in self.results(*TIMED, "inherited|timedByFixture", *ONCE)], [17, 40])

    def test_every_call_of_a_body_that_takes_control_is_counted(self):
        # The timer that raises the flag needs the real clock.
        entries = self.results(plugin("timed"), "polling", *ONCE, "-w", "1ms", "-r", "1ms", "-t", "1,2", "-bm", "avgt,sample,ss")
        self.assertEqual([score(entry) for entry in entries], [23] * 6)

    def test_the_fork_error_needs_three_forks(self):
        for forks, expected in ((2, "NaN"), (3, 0)):
            entry = self.result(*TIMED, "Timed.tenMs", "-f", forks, "-wf", 1)
            self.assertEqual(entry["primaryMetric"]["forkError"], expected)
            self.assertEqual(entry["primaryMetric"]["rawData"], [[1e7] * 5] * forks)


class UntimedWork(Case):
    def test_slow_fixtures_stay_out_of_a_tiny_score(self):
        for entry in self.results(*TIMED, "Timed.slowSetup", *ONCE, "-bm", "avgt,sample,ss"):
            self.assertEqual(score(entry), 20)

    def test_a_clock_that_dominates_is_warned_of(self):
        entry = self.result(*TIMED, "Timed.slowSetup", *ONCE, "--env", "FAKE_CLOCK_READ_NS=25")
        self.assertEqual(score(entry), 45)
        self.assertIn("timer-bound", warning_ids(entry))

    def test_fresh_inputs_are_made_and_destroyed_untimed_in_bounded_batches(self):
        entries = self.results(*TIMED, "Timed.fresh", "-f", 1, "-wi", 0, "-i", 1, "-r", "5ms")
        self.assertEqual([score(entry) for entry in entries], [20, 20, 20])
        self.assertEqual([score(entry, "inputs") for entry in entries], [1024, 50, 1])

    def test_a_single_shot_may_span_many_batches_of_inputs(self):
        entry = self.result(*TIMED, "Timed.fresh", "-p", "ns=1", "-f", 1, "-bm", "ss", "-bs", 5000)
        self.assertEqual(score(entry), 20 * 5000)


class Secondaries(Case):
    def test_counters_hold_timed_calls_only(self):
        entry = self.result(*TIMED, "Timed.counted", "-f", 2, "-i", 3, "-r", "40ms", "-t", 3, "-tu", "ms")
        self.assertEqual(score(entry, "calls"), 2 * 3 * 3 * 40)
        self.assertEqual(score(entry, "hits"), 4)
        self.assertEqual(score(entry, "level"), 2 * 3 * 3 * 2.5)
        self.assertEqual(entry["secondaryMetrics"]["calls"]["scoreUnit"], "#")

    def test_operation_counters_are_left_out_where_there_is_no_rate(self):
        entry = self.result(*TIMED, "Timed.counted", *ONCE, "-bm", "ss")
        self.assertEqual(sorted(entry["secondaryMetrics"]), ["calls", "level"])

    def test_bytes_and_items_are_per_second_whatever_the_batch(self):
        for entry in self.results(*TIMED, "Timed.bytes", *ONCE, "-bm", "all", "-bs", 3, "-t", 2):
            self.assertAlmostEqual(score(entry, "bytes") / (2 * 4096e6), 1)
            self.assertAlmostEqual(score(entry, "items") / (2 * 2e6), 1)

    def test_the_table_scales_a_bandwidth(self):
        self.assertRegex(self.benchrun(*TIMED, "Timed.bytes", *ONCE).stdout, r"Timed.bytes:bytes .* 4.096 +GB/s")

    def test_unequal_members_both_run_throughout(self):
        entry = self.result(*TIMED, "Timed.unequal", "-f", 1, "-wi", 0, "-i", 1, "-r", "1s", "-bm", "thrpt")
        self.assertEqual([score(entry, "calls"), score(entry, "inputs")], [100, 10])
        self.assertEqual([score(entry), score(entry, "quick"), score(entry, "patient")], [110, 100, 10])

    def test_a_group_averages_its_threads_not_its_calls(self):
        entry = self.result(*TIMED, "Timed.unequal", *ONCE, "-tg", "3,1", "-tu", "ms")
        self.assertEqual((entry["threads"], score(entry)), (4, 32.5))

    def test_a_member_without_threads_has_no_row(self):
        entry = self.result(*TIMED, "Timed.unequal", *ONCE, "-tg", "0,1", "-bm", "sample")
        self.assertIn("patient:p0.50", entry["secondaryMetrics"])
        self.assertNotIn("quick", entry["secondaryMetrics"])


class Precedence(Case):
    def settings(self, *arguments):
        keys = ("benchmark", "mode", "forks", "measurementIterations", "measurementTime")
        return [(*(e[key] for key in keys), e["params"]["kind"]) for e in self.results(*TIMED, "Layered", *arguments)]

    def test_a_benchmark_wins_over_its_suite_setting_by_setting(self):
        self.assertEqual(
            self.settings(),
            [
                ("Layered.fromSuite", "thrpt", 2, 2, "1500 us", "a"),
                ("Layered.fromSuite", "thrpt", 2, 2, "1500 us", "b"),
                ("Layered.own", "avgt", 2, 3, "1500 us", "own"),
                ("Layered.own", "ss", 2, 3, "single-shot", "own"),
            ],
        )

    def test_the_command_line_wins_over_both(self):
        self.assertEqual(
            self.settings("-bm", "AVGT", "-i=1", "--time", "0.5 MS", "-f1", "-p", "kind=z"),
            [("Layered.fromSuite", "avgt", 1, 1, "500 us", "z"), ("Layered.own", "avgt", 1, 1, "500 us", "z")],
        )

    def test_defaults(self):
        keys = ("mode", "forks", "warmupIterations", "warmupTime", "measurementIterations", "measurementTime")
        entry = self.result(*TIMED, "Timed.tenMs")
        self.assertEqual([entry[key] for key in keys], ["avgt", 5, 5, "20 ms", 5, "50 ms"])
        entry = self.result(*TIMED, "Timed.tenMs", "-bm", "ss")
        self.assertEqual([entry[key] for key in keys], ["ss", 5, 0, "single-shot", 1, "single-shot"])
