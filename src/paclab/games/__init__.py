"""The games: their rules, ghost teams, state and chance."""
