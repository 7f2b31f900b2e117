"""The parts of scripts/check-course."""
