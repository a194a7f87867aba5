"""Watching and playing, in a window or a terminal."""
