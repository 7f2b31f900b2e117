"""A plugin that meddles with its process gets its exact score or a failure with the cause, in a run and in a comparison."""

from harness import FAKE_CLOCK, Case, memory_cap, plugin, score, strict_json, traced, unsanitized

UNRULY = plugin("unruly")
ABSURD = plugin("absurd")
BRIEF = [*FAKE_CLOCK, "-wi", "1", "-w", "20us", "-r", "300us"]
RUN = [UNRULY, *BRIEF, "-f", "1", "-i", "2"]
COMPARE = ["compare", UNRULY, UNRULY, *BRIEF, "--min-pairs", "3"]

HARMLESS = ["changesDirectory", "takesSignals", "blocksSignals", "leavesThreads", "closesStreams", "unblocksLink", "forksAndReturns"]
LINK_LOST = "closed or replaced the descriptor that its fork reports on"
FATAL = {
    "aborts": "SIGABRT",
    "abortsOnOwnThread": "SIGABRT",
    "quits": "exited with status 0 before it had finished",
    "quitsWithError": "exited with status 7",
    "hidesCrash": "exited with status 0 before it had finished",
    "becomesDaemon": "exited with status 0 before it had finished",
    "closesEverything": LINK_LOST,
    "shutsLink": LINK_LOST,
    "reusesLink": LINK_LOST,
    "floodsLink": "wrote to the descriptor",
}
# By then all is reported, so only a bad end matters.
FATAL_AT_EXIT = ["aborts", "quitsWithError", "floodsLink"]

SURVIVORS = [f"{moment}.{deed}" for moment in ("AtLoad", "AtSetup") for deed in HARMLESS] + ["AtExit.closesEverything", "Plain.work"]
CAUSES = {f"{moment}.{deed}": cause for moment in ("AtLoad", "AtSetup") for deed, cause in FATAL.items()}
CAUSES.update({f"AtExit.{deed}": FATAL[deed] for deed in FATAL_AT_EXIT})


class Meddling(Case):
    def test_in_a_run(self):
        entries = self.by_name(*RUN, *SURVIVORS, *CAUSES, status=1)
        for name in SURVIVORS:
            with self.subTest(name):
                self.assertNotIn("failure", entries[name]["benchrun"])
                self.assertEqual(entries[name]["primaryMetric"]["rawData"], [[1000, 1000]])
        for name, cause in CAUSES.items():
            with self.subTest(name):
                self.assertIn(cause, entries[name]["benchrun"]["failure"]["message"])
                self.assertEqual(score(entries[name]), 1000 if name.startswith("AtExit") else "NaN")

    def test_in_a_comparison(self):
        rows = {row["benchmark"]: row for row in self.results(*COMPARE, *SURVIVORS, *CAUSES, status=1)["comparisons"]}
        for name in SURVIVORS:
            with self.subTest(name):
                self.assertEqual((rows[name]["verdict"], rows[name]["change"]), ("same", 0), rows[name].get("note"))
        for name, cause in CAUSES.items():
            with self.subTest(name):
                self.assertEqual((rows[name]["verdict"], rows[name]["change"]), ("failed", "NaN"))
                self.assertIn(cause, rows[name]["note"])

    def test_while_it_is_listed(self):
        for deed, cause in FATAL.items():
            with self.subTest(deed):
                self.assert_refused([UNRULY, "--env", f"AT_LOAD={deed}"], "cannot load", cause)
        self.assert_refused([*COMPARE, "--new-env", "AT_LOAD=aborts"], "cannot load", "SIGABRT")
        self.assert_refused([UNRULY, "--env", "AT_LOAD=hangs", "-to", "200ms"], "cannot load", "timed out")

    def test_hangs_time_out(self):
        hanging = ["AtLoad.hangs", "AtSetup.stops", "AtSetup.printsForEver", "AtExit.hangs"]
        entries = self.by_name(*RUN, *hanging, "Plain.work", status=1)
        for name in hanging:
            self.assertEqual(entries[name]["benchrun"]["failure"]["message"], "timed out after 0.3 s")
        self.assertEqual(score(entries["Plain.work"]), 1000)

        rows = self.results(*COMPARE, "AtLoad.hangs", "AtExit.hangs", "Plain.work", status=1)["comparisons"]
        self.assertEqual([row["verdict"] for row in rows], ["failed", "failed", "same"])
        self.assertTrue(all("timed out" in row["note"] for row in rows[:2]))

    def test_a_side_that_cannot_be_stopped_does_not_hang_a_comparison(self):
        (row,) = self.results(*COMPARE, "Plain.spawns")["comparisons"]
        self.assertEqual((row["verdict"], row["change"]), ("same", 0))

    def test_a_fork_gets_no_descriptor_but_the_standard_ones_and_its_link(self):
        done = self.benchrun(*RUN, "AtSetup.countsDescriptors", "-o", "-", "-rff", "r.json")
        self.assertEqual(traced(done), ["4 descriptors"])


class Unforked(Case):
    def test_results_go_where_they_were_asked_for(self):
        (self.folder / "elsewhere").mkdir()
        env = {"AT_LOAD": "changesDirectory"}
        self.benchrun(UNRULY, "Plain.idle", "-f", 0, "-bm", "ss", "-rff", "r.json", env=env)
        self.assertEqual(len(strict_json((self.folder / "r.json").read_text())), 1)

    def test_an_exit_is_no_success(self):
        self.assertIn("called exit()", self.benchrun(UNRULY, "AtSetup.callsExit", "-f", 0, "-bm", "ss", status=1).stderr)


class Manifests(Case):
    def refuse(self, faults):
        for fault, cause in faults.items():
            with self.subTest(fault):
                self.assert_refused([ABSURD, "--", fault], cause, **memory_cap(1024))

    def test_null_and_wild_pointers(self):
        self.refuse(
            {
                "no-list": "no benchmarks",
                "no-param-name": "'C.one': a parameter's name is missing",
                "no-values": "parameter 'p' has no values",
                "no-setting-name": "a setting's name is missing",
                "no-setting-value": "setting forks",
                "no-state-name": "a state's name is missing",
                "no-counter-name": "a counter's name is missing",
                "no-getter": "lacks `get` or `set`",
                "no-member-name": "a member's name is missing",
                "no-member-run": "nothing to run",
                "no-baseline-run": "the baseline: it has nothing to run",
                "wild-name": "while reading its manifest",
            }
        )

    def test_absurd_counts(self):
        self.refuse(
            {
                "huge-size": "set it to sizeof the struct",
                "huge-state": "absurd instance_size",
                "huge-alignment": "not a power of two",
                "huge-member": "more than 4,096 threads",
                "huge-forks": "setting forks",
                "many-benchmarks": "more than 1000000 benchmarks",
                "many-members": "more than 4096 members",
                "many-states": "more than 4096 states",
                "many-counters": "more than 4096 counters",
                "many-params": "more than 4096 parameters",
                "many-settings": "more than 4096 settings",
                "many-values": "more than 1000000 values",
                "many-runs": "more than 100,000 runs",
                "terabytes": "unfolds to more than 256 MiB",
                "dense": "unfolds to more than 256 MiB",
            }
        )

    def test_repeated_names(self):
        self.refuse(
            {
                "twin-params": "two parameters are named 'p'",
                "twin-members": "two members are named 'member'",
                "twin-counters": "two counters or members are named 'twin'",
                "twin-labels": "two counters or members are named 'twin'",
            }
        )
        self.assert_refused(["compare", ABSURD, ABSURD, "--", "twin-params"], "two parameters")
        # A value that is given twice makes one run.
        self.assertEqual(self.result(ABSURD, "C.one", "-bm", "ss", "--", "none")["params"], {"p": "1"})

    @unsanitized("an allocation that fails makes a report")
    def test_faults_that_only_a_fork_can_find(self):
        for fault, cause in (("vanishes", "but not in this fork"), ("unaffordable", "out of memory for state 'S'")):
            entries = self.by_name(ABSURD, "-bm", "ss", "-f", 1, "--", fault, status=1, **memory_cap(1024))
            self.assertIn(cause, entries["C.one"]["benchrun"]["failure"]["message"])
            self.assertEqual(len(entries["C.healthy"]["primaryMetric"]["rawData"]), 1)
