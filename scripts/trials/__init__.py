"""Trials of endurance: scripts/stress runs them at full size, and the tests at a small one."""
