"""A page for each bot and each user's team, which tells of nobody else's results or code."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby

from paclab.runs.contestant import Failure, Outcome
from paclab.runs.isolation import Print
from paclab.runs.results import Evaluation
from paclab.studies.compare.entrants import has_users_team
from paclab.studies.compare.report import asking, failure_blocks, shown_figures
from paclab.studies.compare.standings import Standings
from paclab.studies.measures import column
from paclab.studies.report import Block, Code, Film, Heading, Report, Table, Text, file_names

FOLDER = "handouts"
GAME_TITLES = {"best": "Best game", "worst": "Worst game", "crashed": "The game that went wrong"}


def handout_paths(standings: Sequence[Standings]) -> dict[tuple[str, str], str]:
    """By side and name, each page's path within the comparison's folder."""
    teams = [each.team for each in standings if has_users_team(each.setup)]
    paths = {
        ("bot", name): f"{FOLDER}/{stem}.html"
        for name, stem in file_names(standings[0].outcomes).items()
    }
    return paths | {
        ("team", name): f"{FOLDER}/teams/{stem}.html" for name, stem in file_names(teams).items()
    }


def handout(side: str, name: str, standings: Sequence[Standings], method: str) -> Report:
    if side == "bot":
        matches = {str(each.title): each.outcomes[name] for each in standings}
        return Report(name, [Text(method), *_page(side, matches, matches)])
    (own,) = (each for each in standings if each.team == name)
    # The bots go by their rank, as their names are those of other people's work.
    order = [*(result.agent for result in own.ranked), *own.failures]
    matches = {f"Bot {number}": own.outcomes[bot] for number, bot in enumerate(order, 1)}
    played = [title for title, each in matches.items() if isinstance(each.result, Evaluation)]
    spoilt = [title for title, each in matches.items() if _is_fault_of(side, each)]
    filmed = {title: matches[title] for title in (*played[:1], *played[-1:], *spoilt[:1])}
    intro = f"{method} The figures are Pac-Man's, in {own.title}."
    return Report(name, [Text(intro), *_page(side, matches, filmed)])


def _page(
    side: str, matches: Mapping[str, Outcome], filmed: Mapping[str, Outcome]
) -> Iterator[Block]:
    results = {title: outcome.result for title, outcome in matches.items()}
    played = [result for result in results.values() if isinstance(result, Evaluation)]
    figures = shown_figures(played[0].setup.rules) if played else []
    rows = [
        [title, *map(result.estimate, figures), "ok"]
        if isinstance(result, Evaluation)
        else [title, *(None for _ in figures), _status(side, result)]
        for title, result in results.items()
    ]
    yield Table(
        None, ["Game" if side == "bot" else "Against", *map(column, figures), "Status"], rows
    )
    if side == "bot" and (asked := {name for each in matches.values() for name in each.asked}):
        yield Text(f"This bot {asking(asked)} for its moves.")
    for title, outcome in filmed.items():
        if isinstance(outcome.result, Evaluation) or _is_fault_of(side, outcome):
            yield Heading(title)
            yield from _match(side, title, outcome)


def _match(side: str, title: str, outcome: Outcome) -> Iterator[Block]:
    crash = ""
    if isinstance(outcome.result, Failure):
        crash = outcome.result.message.partition("\n")[0]
        yield from failure_blocks(outcome.result)
    games = dict(outcome.replays)
    if side == "team" and "best" in games:
        games["best"], games["worst"] = games["worst"], games["best"]
    for kind, replay in games.items():
        caption = f"{GAME_TITLES[kind]}: --seed {replay.seed} --index {replay.index}"
        yield Film(replay if side == "bot" else replace(replay, player=title), caption, crash)
    if prints := [each for each in outcome.prints if each.who == side]:
        yield Text("What it printed:")
        yield Code("\n".join(_labelled(prints)))


def _labelled(prints: Sequence[Print]) -> Iterator[str]:
    for (index, tick), group in groupby(prints, lambda each: (each.index, each.tick)):
        label = "on import" if index is None else f"game {index}, tick {tick}"
        for line in "".join(each.text for each in group).splitlines():
            yield f"[{label}] {line}"


def _is_fault_of(side: str, outcome: Outcome) -> bool:
    return isinstance(outcome.result, Failure) and outcome.result.culprit == side


def _status(side: str, failure: Failure) -> str:
    return failure.status if failure.culprit == side else "no result, through no fault of its own"
