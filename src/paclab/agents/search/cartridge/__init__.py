"""`champion` on the Atari cartridge."""

from pkgutil import resolve_name

from paclab.agents.brain import CompiledAgent
from paclab.agents.search.planners import planner_for
from paclab.agents.search.settings import ChampionSettings
from paclab.games.atari.rules import AtariRules


@planner_for.register
def _planner(rules: AtariRules, settings: ChampionSettings) -> CompiledAgent:
    return resolve_name(f"{__name__}.planner:CartridgePlanner")(settings)
