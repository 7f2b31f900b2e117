"""rusage, perfnorm and pauses, and what all profilers share."""

from harness import BENCHRUN, BUILD, FAKE_CLOCK, Case, plugin, score, unsanitized

KERNEL = plugin("profiled_kernel")
SHORT = ["-f", "1", "-wi", "1", "-w", "5ms", "-i", "2", "-r", "20ms"]
ONCE = ["-bm", "ss", "-f", "1"]
NAMES = ["alloc", "rusage", "perfnorm", "stack", "asm", "pauses", "icount"]

# Runs a command as a container would: with perf_event_open denied.
WITHOUT_PERF = """
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>
int main(int argc, char** argv) {
  struct sock_filter rules[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0), BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM), BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
  struct sock_fprog filter = {4, rules};
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter)) return 99;
  return execv(argv[1], argv + 1);
}
"""


def without_perf(case):
    (case.folder / "deny.c").write_text(WITHOUT_PERF)
    case.execute("gcc", "deny.c", "-o", "deny")
    return [case.folder / "deny", BENCHRUN]


def report(entry, profiler):
    return {profile["profiler"]: profile["report"] for profile in entry["benchrun"]["profiles"]}[profiler]


class Choosing(Case):
    def test_each_is_listed_and_has_help(self):
        listing = self.benchrun("-lprof").stdout
        for name in NAMES:
            self.assertRegex(listing, rf"(?m)^  {name}\b")
            self.assertRegex(self.benchrun("-prof", f"{name}:help").stdout, rf"^{name}\b")
        self.assertIn("(default 1999)", self.benchrun("-prof", "stack:help").stdout)

    def test_the_unavailable_have_a_reason_and_a_remedy(self):
        denied = without_perf(self)
        working, others = self.execute(*denied, "-lprof", env={"PATH": "/nonexistent"}).stdout.split("Unavailable")
        self.assertRegex(working, r"stack .*\n.*only on the kernel's tick")
        self.assertRegex(others, r"perfnorm .*\n.*denied.*PERFMON whatever.* and .*perf_event_paranoid")
        self.assertRegex(others, r"asm .*\n.*install binutils")
        self.assertIn("denied", self.execute(*denied, KERNEL, "-prof", "perfnorm", status=2).stderr)

    def test_bad_choices_are_refused(self):
        (self.folder / "file").touch()
        for spec, cause in {
            "heap": "there are pauses",
            ":top=1": "no profiler",
            "heap:help": "no profiler",
            "perfasm": "called asm",
            "rusage:top=1": "it has none",
            "stack:tops=1": "it has dir, top",
            "stack:top=0": "from 1 to",
            "stack:top=3x": "not '3x'",
            "stack:top": "whole number",
            "stack:top=1;top=2": "twice",
            "stack:dir=": "needs a value",
            "stack:dir=file/below": "cannot make the folder",
            "alloc:peak=maybe": "true or false",
            "perfnorm:events=cycels": "no event 'cycels'",
        }.items():
            with self.subTest(spec):
                self.assert_refused([KERNEL, "-prof", spec], cause)
        self.assert_refused([KERNEL, "-prof", "alloc", "-prof", "gc"], "twice")

    @unsanitized("a sanitized worker needs the sanitizer's libraries")
    def test_what_runs_in_a_fork_needs_only_libc(self):
        for file in "benchrun-worker", "libbenchrun-worker.so", "libbenchrun-alloc.so":
            needed = self.execute("objdump", "-p", BUILD / "libexec" / "benchrun" / file).stdout
            self.assertRegex(needed, r"NEEDED +libc\.so")
            self.assertNotRegex(needed, r"NEEDED +(?! |lib(c|m|dl|rt|pthread)\.so|ld-)")


class Rusage(Case):
    @unsanitized("TSan's shadow memory adds pages of its own", only="thread")
    def test_faults_of_fixtures_are_left_out(self):
        for threads in "1", "2":
            entries = self.by_name(KERNEL, "Faults", *SHORT, "-t", threads, "-prof", "rusage")
            self.assertAlmostEqual(score(entries["Kernel.tenFaults"], "rusage.faults.minor.norm"), 10, delta=0.5)
            self.assertAlmostEqual(score(entries["Kernel.noFaults"], "rusage.faults.minor.norm"), 0, delta=0.5)

    def test_cpu_time_is_that_of_timed_calls(self):
        entry = self.result(KERNEL, "fakeTime", *SHORT, *FAKE_CLOCK, "-prof", "rusage")
        self.assertEqual(score(entry, "rusage.cpu.norm"), 7000)

    def test_page_faults_cost_system_time(self):
        entry = self.result(KERNEL, "large", *ONCE, "-bs", "10", "-prof", "rusage")
        cpu, user, system = (score(entry, f"rusage.{part}.norm") for part in ("cpu", "user", "system"))
        self.assertGreater(system, user)
        self.assertAlmostEqual((user + system) / cpu, 1)

    def test_a_sleep_is_a_voluntary_switch(self):
        entry = self.result(KERNEL, "sleeps", *SHORT, "-prof", "rusage")
        self.assertAlmostEqual(score(entry, "rusage.switches.voluntary.norm"), 1, delta=0.3)

    @unsanitized("a sanitizer's runtime and shadow memory add to the peak")
    def test_the_peak_is_the_forks_own(self):
        entries = self.by_name(KERNEL, "large|noFaults", *ONCE, "-prof", "rusage")
        small = score(entries["Kernel.noFaults"], "rusage.peak.rss")
        self.assertTrue(0 < small < 16, small)
        self.assertAlmostEqual(score(entries["Kernel.large"], "rusage.peak.rss") - small, 64, delta=3)


class Perfnorm(Case):
    def setUp(self):
        super().setUp()
        if "perfnorm" in self.benchrun("-lprof").stdout.partition("Unavailable")[2]:
            self.skipTest("perf_event_open is denied")

    @unsanitized("TSan's shadow memory adds pages of its own", only="thread")
    def test_software_events_count_timed_calls(self):
        entries = self.by_name(KERNEL, "Faults", *SHORT, "-t", "2", "-prof", "perfnorm:events=page-faults")
        self.assertAlmostEqual(score(entries["Kernel.tenFaults"], "page-faults"), 10, delta=0.5)
        self.assertAlmostEqual(score(entries["Kernel.noFaults"], "page-faults"), 0, delta=0.5)

    def test_a_missing_counter_is_explained_and_never_zero(self):
        entry = self.result(KERNEL, "sleeps", *SHORT, "-prof", "perfnorm")
        if "cycles" in entry["secondaryMetrics"]:
            self.assertNotEqual(score(entry, "cycles"), 0)
        else:
            self.assertRegex(report(entry, "perfnorm"), "cycles.* unavailable: this machine has no such counter")
            self.assert_refused([KERNEL, "-prof", "perfnorm:events=cycles,page-faults"], "cycles unavailable")


class Pauses(Case):
    def test_a_frozen_process_is_seen_only_in_timed_calls(self):
        entries = self.by_name(KERNEL, "freezes|frozen", *ONCE, "-i", "2", "-prof", "pauses:threshold=250000")
        self.assertEqual(score(entries["Kernel.freezes"], "pauses.count"), 2)
        self.assertGreater(score(entries["Kernel.freezes"], "pauses"), 500)
        self.assertEqual(score(entries["Kernel.frozenFixture"], "pauses.count"), 0)
