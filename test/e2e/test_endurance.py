"""The trials of scripts/stress at a small size, and other ways to kill the host."""

import os
import signal
import sys
import unittest
from pathlib import Path

from harness import BUILD, SOURCE, plugin

sys.path.insert(0, str(SOURCE / "scripts"))
from trials.command_kills import stop_at_random
from trials.host import started
from trials.kills import kill_at_random
from trials.leaks import KEPT_PER_FORK, count_leaks, relay_output


class Trials(unittest.TestCase):
    """Each trial raises an AssertionError for what it finds wrong."""

    def test_kills_break_no_file_and_leave_nothing(self):
        self.assertEqual(kill_at_random(BUILD, kills=16, seed=1)["killed"], 16)

    def test_signals_to_gate_bisect_and_exec_damage_nothing_and_leave_nothing(self):
        for subject, kills in ("gate-make", 4), ("gate-cmake", 2), ("bisect-make", 2), ("exec", 4):
            with self.subTest(subject):
                self.assertEqual(stop_at_random(BUILD, subject, kills, seed=1)["SIGKILL in a stall"], 1)

    def test_forks_leak_nothing(self):
        for kind in KEPT_PER_FORK:
            with self.subTest(kind):
                _, late = count_leaks(BUILD, kind, forks=60)
                forks_alive = 2 if kind == "compare" else 1
                self.assertEqual((late.children, late.shared_pages), (1 + forks_alive, forks_alive))

    def test_output_is_relayed_and_not_kept(self):
        relay_output(BUILD, mebibytes=64)


class Killed(unittest.TestCase):
    def test_together_with_every_process_of_its_name(self):
        with started(BUILD, plugin("failing"), "Hang.withDescendants") as host:
            host.await_line(b"@ready")
            name = (host.proc / "comm").read_text()
            namesakes = [child for child in host.children() if Path(f"/proc/{child}/comm").read_text() == name]
            for process in (*namesakes, host.process.pid):
                os.kill(process, signal.SIGKILL)
            host.require_cleared_up()

    def test_while_a_fork_with_a_temporary_folder_of_its_own_has_a_daemon(self):
        with started(BUILD, plugin("failing"), "Hang.withDescendants", "--env", "TMPDIR=.") as host:
            host.await_line(b"@ready")
            self.assertEqual(len(host.family()), 5)
            host.process.kill()
            host.require_cleared_up()
