"""What a step pays: one layer for every learner and environment."""
