"""Trials, of which sweeps and tuning are made: planning, running and keeping them."""
