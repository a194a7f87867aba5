"""How `champion` plays: it plans by beam search, and checks each move for danger.

A plan is made in one sampled future, against the team that best explains the ghosts, and followed
while the real game agrees with it. Since that future may have been a lucky one, or the team the
wrong one, every move is first checked.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from paclab.agents.brain import CompiledAgent, policy
from paclab.agents.dqn.values import action_values
from paclab.agents.exploration import greedy
from paclab.agents.search import tactics as known
from paclab.agents.search.averaging import ghosts_are_at_stake, mean_plan_value, mean_values
from paclab.agents.search.beam import Beam, begin, best_line, deepen, fingerprint, new_beam
from paclab.agents.search.clearing import ClearingBrain, to_nearest_pill
from paclab.agents.search.guide import Guide, guide_for, must_clear
from paclab.agents.search.heuristic import maps_for, only_pills_pay, spare_tiles
from paclab.agents.search.models import BELIEF, LIKELIEST_TEAM, likeliest_team
from paclab.agents.search.safety import WORST_RISK, sampled_risk, worst_risk
from paclab.agents.search.settings import ChampionSettings
from paclab.agents.search.tactics import TACTICS, Tactics
from paclab.games import engine
from paclab.games.board import MEMBER, SIZE, is_junction, onward_exits
from paclab.games.dice import roll
from paclab.games.facts import is_hurried
from paclab.games.records import MAX_TEAMS, STATE, record
from paclab.games.setup import Setup
from paclab.games.teams.minimax_tree import EVALUATION
from paclab.jit import Record, compiled, inlined
from paclab.mazes.directions import NONE

SCRIPTED, ERRATIC, HUNTERS, PILLS_ONLY = range(4)
"""What she is up against. Each has its tactics, and all but the last a guide."""
ERRATIC_TEAM, HUNTING_TEAM = "random", "territory"

MARGIN = 50.0
"""By which another move must beat the plan's, on average. Less may be chance."""
HOPELESS = 1500.0
"""A move that the guide puts so far behind is not worth many futures."""
MOVES_PER_CHECK, MAX_CREDIT = 12, 200
"""Trying many futures is dear, and in an open room every tile is a junction. So each move earns a
little credit, and each such check spends some."""
ROOM = 12
"""Quarter tiles that unknown ghosts must not be able to take from her."""

PLANNER = record(
    tactics=(TACTICS, (PILLS_ONLY + 1,)),
    kinds=("i1", (MAX_TEAMS,)),  # by team
    # For a team whose code she does not have. Otherwise these are 0, and never compiled.
    likeliest_team="i8",
    worst_risk="i8",
    worst_case=EVALUATION,
    belief=BELIEF,
    present=(STATE, (1,)),  # with the likeliest team in the ghosts' place
    expected=(STATE, (1,)),  # as the plan foresaw it
    length="i4",  # of the plan
    done="i4",
    credit="i4",
    score="i4",
    idle_moves="i4",  # since the score changed
    impatient_level="i4",  # on which her patience ran out
)
_call_likeliest_team, _call_worst_risk = LIKELIEST_TEAM.call, WORST_RISK.call


class PlannerBrain(NamedTuple):
    planners: np.ndarray
    """One PLANNER."""
    guides: tuple[Guide, ...]
    beam: Beam
    actions: np.ndarray
    maps: np.ndarray
    """The CORRIDOR_MAPS that the planner points to, as bytes."""


class MazePlanner(CompiledAgent):
    kind = "champion"
    settings_class = ChampionSettings

    def brain(self, setup: Setup) -> PlannerBrain | ClearingBrain:
        if not setup.worlds["ghost_count"].item():
            return ClearingBrain()
        planners, kinds = np.zeros(1, PLANNER), _kinds_of_teams(setup)
        planner, kind = planners[0], kinds.get(setup.worlds["team"].item(), HUNTERS)
        tactics = [each.under(self.settings) for each in self._tactics(setup, kind)]
        # The check against an unknown team needs the maps too.
        maps = maps_for(setup.worlds[0], (each.heuristic for each in tactics), setup.team.outside)
        planner["kinds"] = [kinds.get(team, HUNTERS) for team in range(MAX_TEAMS)]
        if setup.team.outside:
            planner["belief"]["hunters"] = setup.team_number(HUNTING_TEAM)
            planner["likeliest_team"] = LIKELIEST_TEAM.address(likeliest_team)
            planner["worst_risk"] = WORST_RISK.address(worst_risk)
            worst_case = planner["worst_case"]
            worst_case["maps"], worst_case["power_pill_in_reach"] = maps.ctypes.data, 1
            worst_case["area"] = ROOM**-0.5

        planner["tactics"] = [each.as_record(maps) for each in tactics]
        depth = max(each.depth for each in tactics)
        widths = [max(each.budget // each.depth, each.chain_width) for each in tactics]
        return PlannerBrain(
            planners=planners,
            guides=self._guides(setup, kind),
            beam=new_beam(max(widths), depth),
            actions=np.zeros(depth, np.int8),
            maps=maps,
        )

    def _tactics(self, setup: Setup, kind: int) -> list[Tactics]:
        """As the guides. Those that cannot come into use need no room, maps or compiling."""
        usual = known.RACING if setup.rules.can_be_won else known.SCORING
        evading = known.EVADING
        if is_hurried(setup.worlds[0]):
            usual = known.HURRYING
        if must_clear(setup):
            usual = known.CLEARING
            if self.settings.guide is not None:
                usual = replace(usual, heuristic=replace(usual.heuristic, guide=1))
        if setup.rules.can_be_won:
            evading = replace(evading, heuristic=usual.heuristic, patience=usual.patience)
        by_kind = [usual, known.AVERAGING, evading]
        if not setup.team.outside:
            by_kind = [by_kind[kind]] * len(by_kind)
        return [*by_kind, usual if setup.worlds["goal"].item() else known.CLEARING]

    def _guides(self, setup: Setup, kind: int) -> tuple[Guide, ...]:
        """One for each kind of team. If the team is known, its own stands for all."""
        first = setup.rules.teams[0] if setup.team.outside else setup.ghosts
        teams = [first, ERRATIC_TEAM, HUNTING_TEAM]
        if not setup.team.outside:
            teams = [teams[kind]] * len(teams)
        guides = {
            team: Guide.of(guide_for(setup, self.settings.guide, team), setup)
            for team in set(teams)
        }
        return tuple(guides[team] for team in teams)


def _kinds_of_teams(setup: Setup) -> dict[int, int]:
    scripted = enumerate(setup.rules.teams, 1)
    return {team: ERRATIC if name == ERRATIC_TEAM else SCRIPTED for team, name in scripted}


@policy(PlannerBrain)
def _choose(brain: PlannerBrain, world: Record, state: Record, mind: Record) -> int:
    planner = brain.planners[0]
    kind = _take_stock(planner, world, state, mind)
    guide, present = brain.guides[kind], planner.present[0]
    tactics = planner.tactics[PILLS_ONLY if planner.impatient_level == state.level else kind]
    options, values = world.exits[state.pacman.node], mind.values
    best = action_values(guide.brain, world, present, options, values)
    if planner.idle_moves > 2 * planner.tactics[kind].patience:
        planned = to_nearest_pill(world, state)
    elif tactics.rollouts and ghosts_are_at_stake(world, state, tactics.stake_tiles):
        mean_values(guide, tactics, world, present, roll(mind.dice), values)
        planned = best = greedy(values, options)
    else:
        beam, actions = brain.beam, brain.actions
        planned = _follow_plan(planner, beam, actions, guide, tactics, world, options)
        better = _best_on_average(planner, beam, guide, tactics, world, mind, planned)
        if better != planned:
            planner.length = 0
            planned = _follow_plan(planner, beam, actions, guide, tactics, world, 1 << better)
    # The search has seen further than the network, so its move is worth at least the network's.
    values[planned] = values[best]
    return _safest(planner, planner.tactics[kind], world, mind, planned)


@compiled
def _take_stock(planner: Record, world: Record, state: Record, mind: Record) -> int:
    """Note the present, the team and the progress. Returns the kind of team."""
    if mind.action == NONE:
        planner.length = planner.done = planner.idle_moves = planner.impatient_level = 0
        planner.credit = MAX_CREDIT
    planner.credit = min(planner.credit + 1, MAX_CREDIT)
    planner.idle_moves = planner.idle_moves + 1 if state.score == planner.score else 1
    planner.score = state.score
    team = world.team
    if planner.likeliest_team:
        team = _call_likeliest_team(planner.likeliest_team, planner.belief, world, state, mind)
    engine.imagine(planner.present, 0, state, mind.dice)
    planner.present[0].team.model, planner.present[0].calm = team, True

    # Hunters punish haste, and outlasting a level's clock is a fair way past them.
    kind = planner.kinds[team]
    is_late = kind != HUNTERS and only_pills_pay(world, state) and spare_tiles(world, state) < 0
    if world.goal == 0 and (planner.idle_moves > planner.tactics[kind].patience or is_late):
        planner.impatient_level = state.level
    return kind


@compiled
def _follow_plan(
    planner: Record,
    beam: Beam,
    actions: np.ndarray,
    guide: Guide,
    tactics: Record,
    world: Record,
    options: int,
) -> int:
    present, expected = planner.present[0], planner.expected[0]
    if (
        planner.done >= min(planner.length, tactics.commitment)
        or fingerprint(world, expected) != fingerprint(world, present)
        or expected.team.model != present.team.model
    ):
        # The old plan is of no use if she has left it herself.
        length = planner.length if expected.pacman.node == present.pacman.node else 0
        planner.expected[0] = present
        begin(beam, tactics.heuristic, present, options)
        for move in range(planner.done, planner.done + tactics.depth):
            former = actions[move] if move < length else NONE
            if not deepen(beam, guide, world, max(tactics.budget // tactics.depth, 1), former):
                break
        planner.length, planner.done = best_line(beam, actions), 0
    planned = actions[planner.done]
    planner.done += 1
    engine.move(world, expected, planned)
    return planned


@compiled
def _best_on_average(
    planner: Record,
    beam: Beam,
    guide: Guide,
    tactics: Record,
    world: Record,
    mind: Record,
    planned: int,
) -> int:
    """A plan counts on its future's luck. With ghosts at her heels a turn cannot be taken back."""
    present = planner.present[0]
    ways = onward_exits(world, present.pacman.node, present.pacman.heading) | 1 << planned
    if not (tactics.chain_futures and is_junction(world, present.pacman.node)):
        return planned
    if planner.credit < 0 or not ghosts_are_at_stake(world, present, tactics.stake_tiles):
        return planned
    others, bits = 0, roll(mind.dice)
    for n in range(SIZE[ways]):
        way = MEMBER[ways, n]
        others |= (way != planned and mind.values[way] > mind.values[planned] - HOPELESS) << way
    best, most = planned, -np.inf
    if others:
        planner.credit -= MOVES_PER_CHECK
        most = mean_plan_value(beam, guide, tactics, world, present, planned, bits) + MARGIN
    for n in range(SIZE[others]):
        value = mean_plan_value(beam, guide, tactics, world, present, MEMBER[others, n], bits)
        if value > most:
            best, most = MEMBER[others, n], value
    return best


@compiled
def _safest(planner: Record, tactics: Record, world: Record, mind: Record, planned: int) -> int:
    """The planned move if it is safe, and otherwise the best once risks are counted."""
    options, values = world.exits[planner.present[0].pacman.node], mind.values
    bits = roll(mind.dice)
    planned_risk = _risk(planner, tactics, world, mind.dice, planned, bits)
    if planned_risk == 0:
        return planned
    values[planned] -= tactics.death_cost * planned_risk
    for n in range(SIZE[options]):
        action = int(MEMBER[options, n])
        if action != planned:
            risk = _risk(planner, tactics, world, mind.dice, action, bits)
            values[action] -= tactics.death_cost * risk
    best = greedy(values, options)
    return planned if values[planned] >= values[best] else best


@inlined
def _risk(
    planner: Record, tactics: Record, world: Record, dice: Record, action: int, bits: np.uint64
) -> float:
    present, steps = planner.present[0], tactics.worst_case_steps
    risk = sampled_risk(world, present, action, tactics.futures, tactics.horizon, bits)
    if steps and planner.worst_risk:
        evaluation = planner.worst_case
        worst = _call_worst_risk(
            planner.worst_risk, evaluation, world, present, action, steps, dice
        )
        return (risk + worst) / 2
    return risk
