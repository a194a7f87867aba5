"""The games' ids in Gymnasium. It imports nothing, as `import paclab` registers them."""

IDS = {
    "paclab/MsPacman-v0": "mspacman",
    "paclab/Speedrun-v0": "speedrun",
    "paclab/Atari-v0": "atari",
}
