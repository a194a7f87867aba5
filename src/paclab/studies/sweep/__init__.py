"""Every combination of some settings, over several seeds."""
