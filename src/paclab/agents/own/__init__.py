"""Users' own code: bots, and the view that they are shown."""
