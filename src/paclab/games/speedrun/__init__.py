"""The speedrun: 10,000 points in as few rounds as possible."""
