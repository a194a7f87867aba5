"""Ghost teams that are not part of one game's rules: the strong ones, and users'."""
