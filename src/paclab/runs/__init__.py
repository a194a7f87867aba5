"""Running agents: evaluation, training, checkpoints and replays."""
