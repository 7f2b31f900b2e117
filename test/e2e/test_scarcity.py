"""Without room, readers, descriptors or memory, benchrun says so and keeps the older result file."""

import fcntl
import os
import resource
import signal
import subprocess
import sys

from harness import BENCHRUN, SOURCE, Case, plugin, strict_json, unsanitized

sys.path.insert(0, str(SOURCE / "scripts"))
from trials.host import PATIENCE_SECONDS, comes_true

STRESS = plugin("stress")
FAILING = plugin("failing")
RUN = [FAILING, "healthy", "-rff", "r.json"]
COMPARE = ["compare", FAILING, FAILING, "healthy", "--min-pairs", "3", "--budget", "1ms", "--threshold", "1e6", "-rff", "r.json"]

unless_sanitized = unsanitized("a sanitizer needs unlimited address space")


def limited(kind, amount):
    return lambda: resource.setrlimit(kind, (amount, amount))


class WithOlderResults(Case):
    def setUp(self):
        super().setUp()
        self.temporary = self.folder / "tmp"
        self.temporary.mkdir()
        self.file = self.folder / "r.json"
        self.file.write_text("older")

    def within(self, kind, amount, *arguments, status=None):
        self.file.write_text("older")
        done = self.benchrun(*arguments, status=status, env={"TMPDIR": str(self.temporary)}, preexec_fn=limited(kind, amount))
        self.assertEqual(os.listdir(self.temporary), [])
        self.assertEqual(list(self.folder.glob(".*")), [])
        return done

    def start(self, *arguments, **streams):
        streams = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, **streams}
        host = subprocess.Popen([BENCHRUN, *map(str, arguments)], cwd=self.folder, stdin=subprocess.DEVNULL, **streams)
        self.addCleanup(host.communicate)
        self.addCleanup(host.kill)
        return host

    def saved(self):
        return strict_json(self.file.read_text())


class FullDisk(WithOlderResults):
    def test_is_refused_before_anything_is_measured(self):
        for command in (RUN, COMPARE):
            done = self.within(resource.RLIMIT_FSIZE, 0, *command, status=2)
            self.assertEqual(done.stderr, "benchrun: cannot write 'r.json': File too large\n")
            self.assertEqual(self.file.read_text(), "older")

    def test_during_a_run_is_reported_at_once_and_the_table_still_comes(self):
        done = self.within(resource.RLIMIT_FSIZE, 20000, STRESS, "Saves", "--order", "sequential", "-rff", "r.json", status=2)
        warning = "cannot write 'r.json': File too large; the run goes on"
        self.assertLess(done.stderr.index(warning), done.stderr.index("3_after (ss) fork 2/2"))
        self.assertEqual(done.stderr.count(warning), 1)
        self.assertIn("Saves.3_after", done.stdout)
        self.assertEqual(self.file.read_text(), "older")

    def test_a_real_one(self):
        (self.folder / "disk").mkdir()
        mount = "mount -t tmpfs -o size=32k,nr_inodes=8 none disk"
        if self.execute("sh", "-c", f"unshare -rm {mount}", status=None).returncode != 0:
            self.skipTest("no file system can be mounted here")

        def on_disk(prelude, *arguments):
            script = f'{mount} && cp r.json disk && {prelude}; "$@"; status=$?; ls -A disk > names; cp disk/r.json .; exit $status'
            done = self.execute("unshare", "-rm", "sh", "-c", script, "sh", BENCHRUN, *arguments, status=2)
            self.assertIn("No space left on device", done.stderr)
            self.assertEqual(self.file.read_text(), "older")
            self.assertNotIn("benchrun", (self.folder / "names").read_text())
            return done.stdout

        self.assertIn("Saves.1_before", on_disk("true", STRESS, "before", "-rff", "disk/r.json"))
        self.assertEqual(on_disk("cat /dev/zero > disk/full 2> /dev/null", FAILING, "healthy", "-rff", "disk/r.json"), "")
        self.assertEqual(on_disk("touch disk/1 disk/2 disk/3 disk/4 disk/5 disk/6 2> /dev/null; export TMPDIR=disk", *RUN), "")


class Readers(WithOlderResults):
    def pipe(self):
        ends = [open(end, mode, buffering=0) for end, mode in zip(os.pipe(), ("rb", "wb"))]
        for end in ends:
            self.addCleanup(end.close)
        return ends

    def closed_pipe(self):
        reading, writing = self.pipe()
        reading.close()
        return writing

    def test_a_closed_log_costs_nothing(self):
        for command in ([*RUN, "isRude"], COMPARE):
            self.file.write_text("older")
            self.assertEqual(self.start(*command, stderr=self.closed_pipe()).wait(PATIENCE_SECONDS), 0)
            self.assertTrue(self.saved())

    def test_a_closed_standard_output_is_an_error_after_the_files_are_written(self):
        for command in (RUN, COMPARE):
            self.file.write_text("older")
            host = self.start(*command, stdout=self.closed_pipe(), stderr=subprocess.PIPE)
            self.assertIn(b"cannot write to standard output: Broken pipe", host.stderr.read())
            self.assertEqual(host.wait(), 2)
            self.assertTrue(self.saved())

    def test_no_standard_streams_at_all(self):
        self.execute("sh", "-c", 'exec "$@" <&- >&- 2>&-', "sh", BENCHRUN, *RUN, "isRude", status=2)
        self.assertEqual(len(self.saved()), 2)

    def test_a_signal_gets_through_while_nothing_reads_the_log(self):
        reading, writing = self.pipe()
        fcntl.fcntl(reading, fcntl.F_SETPIPE_SZ, 4096)
        host = self.start(STRESS, "before", "prints", "--order", "sequential", "-bm", "ss", "-i", 1, "-rff", "r.json", stderr=writing)
        writing.close()
        # By then the host is relaying more than the pipe will hold.
        self.assertIn(b"~", iter(lambda: reading.read(1), b""))
        host.terminate()
        self.assertEqual(host.wait(PATIENCE_SECONDS), 128 + signal.SIGTERM)
        self.assertEqual([entry["benchmark"] for entry in self.saved()], ["Saves.1_before"])

    def test_a_signal_gets_through_while_nothing_reads_the_results(self):
        os.mkfifo(self.folder / "unopened")
        hosts = {}
        small = self.pipe()[1]
        fcntl.fcntl(small, fcntl.F_SETPIPE_SZ, 4096)
        for name, stream in (("fifo", "unopened"), ("pipe", "-")):
            files = ["-rff", f"{name}-first.json", "-rff", stream, "-rff", f"{name}-last.json"]
            hosts[name] = self.start(STRESS, "before", *files, stdout=small, stderr=subprocess.PIPE)
            self.assertTrue(comes_true((self.folder / f"{name}-first.json").exists))
            hosts[name].send_signal(signal.SIGINT)
        for name, host in hosts.items():
            self.assertEqual(host.wait(PATIENCE_SECONDS), 2)
            self.assertIn(b"told to stop while nothing was reading it", host.stderr.read())
            self.assertEqual(len(strict_json((self.folder / f"{name}-last.json").read_text())), 1)


class Limits(WithOlderResults):
    def sweep(self, kind, amounts, command, causes):
        """From too little to enough, every limit gives whole results or names what ran out."""
        statuses = []
        for amount in amounts:
            # Below some limit, the system cannot even start the program.
            if not statuses and self.within(kind, amount, "--version").returncode != 0:
                continue
            with self.subTest(amount=amount):
                done = self.within(kind, amount, *command)
                statuses.append(done.returncode)
                self.assertIn(done.returncode, (0, 1, 2), done.stderr)
                if done.returncode != 0:
                    self.assertRegex(done.stderr, causes)
                if done.returncode != 2 or self.file.read_text() != "older":
                    self.assertTrue(self.saved())
            if statuses[-1] == 0:
                break
        self.assertEqual((statuses[0] != 0, statuses[-1]), (True, 0), statuses)

    @unsanitized("UBSan needs a pipe to check a pointer")
    def test_descriptors(self):
        for command in (RUN, COMPARE):
            self.sweep(resource.RLIMIT_NOFILE, range(4, 40), command, "Too many open files")

    @unsanitized("a sanitizer needs threads of its own")
    def test_processes(self):
        # The limit does not bind root, and counts all the processes of a user, so this takes one that has none.
        user = 1_000_000 + os.getpid()
        as_user = ["setpriv", f"--reuid={user}", f"--regid={user}", "--clear-groups"]
        if self.execute(*as_user, "test", "-x", BENCHRUN, status=None).returncode != 0:
            self.skipTest("benchrun cannot be run as another user here")
        self.folder.chmod(0o777)
        self.file.unlink()
        for processes, command in (1, RUN), (2, RUN), (3, COMPARE):
            done = self.execute(*as_user, "prlimit", f"--nproc={processes}", BENCHRUN, *command, status=2)
            self.assertRegex(done.stderr, "cannot start .*: Resource temporarily unavailable")

    @unless_sanitized
    def test_memory(self):
        amounts = [int(4e6 * 1.06**step) for step in range(80)]
        many_results = [FAILING, "healthy", "-i", 4000, "-rff", "r.json", "-rff", "r.html"]
        self.sweep(resource.RLIMIT_AS, amounts, many_results, "out of memory|Cannot allocate memory|failed to map segment")

    @unless_sanitized
    def test_the_layouts_of_a_comparison_fit_where_a_run_does(self):
        for seed in range(12):
            self.within(resource.RLIMIT_AS, 32 << 20, *COMPARE, "--seed", seed, status=0)
            self.assertNotEqual(self.saved()["comparisons"][0]["verdict"], "failed")

    @unless_sanitized
    def test_a_benchmark_that_runs_out_fails_alone(self):
        self.within(resource.RLIMIT_AS, 200 << 20, *RUN, "-t", "1,4096", status=1)
        alone, crowded = self.saved()
        self.assertEqual(len(alone["primaryMetric"]["rawData"]), 2)
        self.assertRegex(crowded["benchrun"]["failure"]["message"], "cannot start thread|out of memory")
