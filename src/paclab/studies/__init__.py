"""Experiments: comparisons, sweeps, tuning, the two publications' studies, and their reports."""
