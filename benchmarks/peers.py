"""Times one peer, as in `python peers.py jumanji 1024`, and prints JSON. See bench_peers.py.

Games are played with random actions, and timed in CPU seconds of all threads after a first pass
that may compile.
"""

import json
import random
import runpy
import sys
import time
from pathlib import Path

from harness import cpu_seconds

EXAMPLE = Path(__file__).resolve().parents[1] / "examples" / "stable_baselines.py"


def jumanji(games):
    import jax
    import jumanji

    env = jumanji.make("PacMan-v1")
    length = 20_000 // min(games, 200)
    key = jax.random.key(0)
    states, _ = jax.vmap(env.reset)(jax.random.split(jax.random.PRNGKey(0), games))
    actions = jax.random.randint(key, (length, games), 0, 4)

    # Jumanji at its best: the whole loop is compiled, keeps only rewards and restarts no game.
    def step(states, actions):
        states, timestep = jax.vmap(env.step)(states, actions)
        return states, timestep.reward

    play = jax.jit(lambda states: jax.lax.scan(step, states, actions))
    return actions.size / cpu_seconds(lambda: jax.block_until_ready(play(states)))


def ale(steps):
    import ale_py
    import gymnasium

    gymnasium.register_envs(ale_py)
    env = gymnasium.make("ALE/MsPacman-v5", obs_type="ram")
    env.reset(seed=0)
    dice = random.Random(0)

    def play():
        for _ in range(steps):
            if any(env.step(dice.randrange(env.action_space.n))[2:4]):
                env.reset()

    return steps / cpu_seconds(play)


def pacai(turns):
    from pacai.core.agentinfo import AgentInfo
    from pacai.core.board import load_path
    from pacai.pacman.gamestate import GameState

    board, dice = load_path("classic-original"), random.Random(0)
    agents = {index: AgentInfo("agent-random") for index in board.agent_indexes()}
    start = GameState(board=board, agent_infos=agents)
    start.game_start()

    def play():
        state = start.copy()
        for _ in range(turns):
            state.process_turn_full(dice.choice(state.get_legal_actions()), dice)
            if state.game_over:
                state = start.copy()

    return turns / cpu_seconds(play)


def ppo(seconds, games, observation="features"):
    """The example's PPO, trained for so many CPU seconds and then evaluated."""
    import torch

    import paclab

    torch.set_num_threads(1)
    example = runpy.run_path(str(EXAMPLE))
    model = example["new_model"](observation)
    model.learn(1)  # compiles the environment
    deadline = time.process_time() + seconds
    model.learn(sys.maxsize, callback=lambda *_: time.process_time() < deadline)
    result = paclab.evaluate(example["as_bot"](model, observation), game="mspacman", games=games)
    return {"decisions": model.num_timesteps, "evaluation": result.as_dict()}


if __name__ == "__main__":
    peer = {peer.__name__: peer for peer in (jumanji, ale, pacai, ppo)}[sys.argv[1]]
    print(json.dumps(peer(*(int(word) if word.isdigit() else word for word in sys.argv[2:]))))
