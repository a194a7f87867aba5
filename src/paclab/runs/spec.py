"""Everything that determines a training run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from paclab.agents.agent import Agent, own_name
from paclab.agents.budget import Budget
from paclab.agents.learner import Learner
from paclab.agents.loading import load
from paclab.agents.pieces import open_features, open_reward
from paclab.agents.registry import DEFAULT_ENV_LEARNER, DEFAULT_LEARNER, LEARNERS, agent_class
from paclab.errors import PaclabError, pick
from paclab.files import names_code
from paclab.games.environment import EnvSetup
from paclab.games.mixture import Mixture
from paclab.games.setup import Setup
from paclab.observations.feature_set import FeatureSet
from paclab.rewards.reward import Reward
from paclab.runs.request import BUDGET_KEYS, RunRequest
from paclab.runs.sides import split_settings, team_settings


@dataclass(frozen=True)
class RunSpec:
    """A run with every default filled in. Make one with `RunSpec.of`."""

    learner: str
    """A built-in learner's name, or a user's as it was given."""
    kind: type[Agent]
    setup: Any
    """A `Setup` or an `EnvSetup`: what the closing evaluation plays. The first of a mixture."""
    settings: Any
    budget: Budget
    seed: int
    test_games: int
    """Fresh games in the closing evaluation."""
    start: Agent | None = None
    """The trained agent that the run goes on from."""
    features: FeatureSet | None = None
    reward: Reward | None = None
    mixture: Mixture | None = None

    @staticmethod
    def of(requested: Mapping[str, Any], played: Any = None) -> "RunSpec":
        """Check a request and complete it: from the starting agent, else from the defaults.

        `played` is a setup or a mixture that takes the place of the request's.
        """
        request = RunRequest.checked(requested)
        kind = None if request.learner is None else _learning_class(request.learner)
        start = None
        if request.start is not None:
            start = load(request.start, game=request.game, features=request.features, kind=kind)
        played = played or _played(request, start)
        mixture = played if isinstance(played, Mixture) and played.setups[1:] else None
        setup = played.setups[0] if isinstance(played, Mixture) else played
        for each in [setup] if mixture is None else mixture.setups:
            start = start and start.suited(each)
        kind = _kind(kind, start, setup)
        _check_needs(kind, request, setup, mixture)
        trainer, preset = kind.learner_for(setup), kind.preset(request.preset)
        inherited = _inherited(trainer, setup, mixture, start)
        settings, setup = split_settings(request.settings, kind.settings_class.model_fields, setup)
        if mixture and setup != mixture.setups[0]:
            raise PaclabError("a team in a mixture takes no settings: change its defaults instead")
        limits = {key: value for key in BUDGET_KEYS if (value := getattr(request, key)) is not None}
        budget = (
            Budget.checked(limits) if limits else preset.budget or trainer.default_budget(setup)
        )
        given = {**preset.settings, **settings}
        inherited |= trainer.settings_for_budget(budget, given)
        spec = RunSpec(
            learner=str(request.learner) if names_code(request.learner) else kind.kind,
            kind=kind,
            setup=setup,
            settings=kind.settings_class.checked(inherited | given),
            budget=budget,
            seed=request.seed,
            test_games=request.test_games,
            start=start,
            features=_features(request.features, setup, start),
            reward=open_reward(request.reward),
            mixture=mixture,
        )
        spec._check_digests(request.digests)
        return spec

    @property
    def extras(self) -> dict[str, Any]:
        """The keywords for the learner."""
        given = {"features": self.features, "reward": self.reward, "mixture": self.mixture}
        return {key: value for key, value in given.items() if value is not None}

    @property
    def setups(self) -> Sequence[Any]:
        return [self.setup] if self.mixture is None else self.mixture.setups

    @property
    def thread_safe(self) -> bool:
        parts = (self.features, self.reward, *self.setups)
        return all(getattr(part, "thread_safe", True) for part in parts)

    @property
    def digests(self) -> dict[str, str]:
        """Of the user's code in this run, by key."""
        teams = {getattr(getattr(setup, "team", None), "digest", None) for setup in self.setups}
        found = {
            "learner": own_name(self.kind),
            "features": self.features and self.features.digest,
            "reward": self.reward and self.reward.digest,
            "ghosts": " ".join(sorted(filter(None, teams))),
        }
        return {key: digest for key, digest in found.items() if digest}

    def as_dict(self) -> dict[str, Any]:
        """The request that gives this spec again, but for the starting agent."""
        optional = {
            "features": self.features and self.features.name,
            "reward": self.reward and self.reward.stored,
            "digests": self.digests,
        }
        return {
            "learner": self.learner,
            "seed": self.seed,
            **self.budget.as_dict(),
            "test_games": self.test_games,
            **(self.mixture or self.setup).as_dict(),
            "settings": self.settings.as_dict()
            | ({} if self.mixture else team_settings(self.setup)),
            **{key: value for key, value in optional.items() if value},
        }

    def _check_digests(self, digests: Mapping[str, str]) -> None:
        for key, digest in digests.items():
            if self.digests.get(key) != digest:
                raise PaclabError(
                    f"the code given as {key} is not as it was in that run. Restore it, or start a "
                    f"new run with --{key}"
                )


def _learning_class(learner: Any) -> type[Agent]:
    is_name = isinstance(learner, str) and not names_code(learner)
    kind = agent_class(pick("learner", learner, LEARNERS) if is_name else learner)
    if kind.learner_class is None:
        raise PaclabError(f"{kind.__name__} cannot be trained: give it a `learner_class`")
    return kind


def _check_needs(kind: type[Agent], request: RunRequest, setup: Any, mixture: Any) -> None:
    needs = {
        "features": (request.features is not None, "your own features"),
        "reward": (request.reward is not None, "another reward"),
        "mixture": (mixture is not None, "several mazes, teams or rules"),
        "env": (isinstance(setup, EnvSetup), "a Gymnasium environment"),
    }
    for need, (is_needed, words) in needs.items():
        if is_needed and need not in kind.learner_for(setup).takes:
            able = [name for name in LEARNERS if need in agent_class(name).learner_for(setup).takes]
            others = f"; these can: {', '.join(able)}" if able else ""
            raise PaclabError(f"{kind.kind} cannot learn with {words}{others}")


def _played(request: RunRequest, start: Agent | None) -> Any:
    """An `EnvSetup`, or a `Mixture` of one setup or more."""
    base = Setup.of() if start is None else start.setup
    options = {key: getattr(request, key) for key in ("game", "ghosts", "maze", "rules")}
    if request.env is not None or isinstance(base, EnvSetup):
        return base.but(env=request.env, **options)
    return Mixture.of(**options, seed=request.seed, base=base)


def _kind(wanted: type[Agent] | None, start: Agent | None, setup: Any) -> type[Agent]:
    if start is None:
        is_env = isinstance(setup, EnvSetup)
        return wanted or agent_class(DEFAULT_ENV_LEARNER if is_env else DEFAULT_LEARNER)
    if start.learner_class is None:
        raise PaclabError(f"cannot start from {start.name}: it is not a trained agent")
    if wanted is not None and wanted.kind != start.kind:
        raise PaclabError(
            f"cannot start {wanted.kind} from {start.name}, which is a {start.kind} agent"
        )
    return wanted or type(start)


def _inherited(
    trainer: type[Learner], setup: Any, mixture: Any, start: Agent | None
) -> dict[str, Any]:
    """The settings before the preset and the user's. Rewards for one goal would ruin another."""
    defaults = _defaults(trainer, [setup] if mixture is None else mixture.setups)
    if start is None:
        return defaults
    own, earlier = start.settings.as_dict(), _defaults(trainer, [start.setup])
    same_goal = (
        start.setup.game == setup.game
        and (start.origin and start.origin.mixture) == (mixture and mixture.as_dict())
        and (mixture or all(earlier.get(k) == defaults.get(k) for k in trainer.goal_settings))
    )
    kept = own.keys() - (() if same_goal else trainer.goal_settings)
    return defaults | {key: own[key] for key in kept}


def _defaults(trainer: type[Learner], setups: Sequence[Any]) -> dict[str, Any]:
    """Those on which all the setups agree."""
    first, *others = map(trainer.default_settings, setups)
    return {key: it for key, it in first.items() if all(one.get(key) == it for one in others)}


def _features(given: Any, setup: Any, start: Agent | None) -> FeatureSet | None:
    if given is not None and isinstance(setup, EnvSetup):
        raise PaclabError("features are for Pac-Man: wrap the environment to change what it shows")
    if start is None:
        return open_features(given, setup)
    if given is not None and start.features is None:
        raise PaclabError(f"{start.name} learnt with the built-in features: leave out --features")
    if start.features is not None:
        start.features.address(setup)  # says what to pass, if their code is missing
    return start.features
