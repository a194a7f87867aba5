"""The strong ghost teams, the agents that search, and `tas`."""

from harness import Figure, command

import paclab

THINKING_LIMITS = {"speedrun": 2500, "mspacman": 1000}  # microseconds a tick
TEAM_GAMES = {"territory": 2000, "minimax": 10}
SHORT = {"speedrun": (), "mspacman": ("--rule", "levels=2")}
HARDEST = {
    "speedrun": {"champion clearing open rooms": ("--maze", "random:6", "--rule", "goal=clear")},
    "mspacman": {"champion against random": ("--ghosts", "random")},
}


def play(agent, game, games, *options):
    cost = command("eval", agent, "--game", game, "--games", games, "--jobs", 1, "--json", *options)
    return cost.json["ticks_per_cpu_second"], cost.peak_mb


def teams(game):
    rate, peak_mb = play("starter", game, TEAM_GAMES["territory"], "--ghosts", "territory")
    least = 2e6 if game == "mspacman" else None
    yield Figure(f"{game}: against territory", rate, "ticks/s", least, None, peak_mb)
    rate, peak_mb = play("starter", game, TEAM_GAMES["minimax"], "--ghosts", "minimax")
    yield Figure(f"{game}: minimax, a tick", 1e6 / rate, "µs", None, 1000, peak_mb)


def thinking(game):
    limit = THINKING_LIMITS[game]
    for name, agent, options, most in (
        ("mcts", "mcts", (), None),
        ("champion", "champion", (), limit),
        ("champion without ghosts", "champion", ("--rule", "ghost_count=0"), limit),
        ("champion against territory", "champion", ("--ghosts", "territory"), limit),
        *((name, "champion", options, limit) for name, options in HARDEST[game].items()),
    ):
        rate, peak_mb = play(agent, game, 1, *options, *SHORT[game])
        yield Figure(f"{game}: {name}, a tick", 1e6 / rate, "µs", None, most, peak_mb)


def figures():
    for game in THINKING_LIMITS:
        yield from teams(game)
        yield from thinking(game)
    paclab.tas(seconds=0.01)  # compiles
    for seconds in (1, 10):
        cost = command("tas", "--seconds", seconds)
        yield Figure(f"tas --seconds {seconds}, in all", cost.cpu, "s", peak_mb=cost.peak_mb)
