"""`@paclab.fast`. The reference throughout is the same function, run by Python."""

import bisect
import collections
import copy
import dataclasses
import enum
import functools
import heapq
import itertools
import math
import operator
import random
import runpy
import sys
import types
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
from numba.core import event

import paclab
from paclab import Action, Game, PaclabError, View
from paclab.agents.own import binding, guard
from paclab.games.setup import GAMES, Setup
from paclab.runs.match import Match

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
SHORT = {"tick_limit": 150}
WEIGHTS = np.array([[1.0, -3.0], [0.5, 2.0]])
OPPOSITE = {Action.UP: "down", Action.DOWN: "up", Action.LEFT: "right", Action.RIGHT: "left"}
HISTORY = []


def plain(function):
    parts = function.__code__, function.__globals__, function.__name__, function.__defaults__
    return types.FunctionType(*parts, function.__closure__)


def fast(function):
    return paclab.fast(plain(function))


@pytest.fixture
def plain_answers(monkeypatch):
    """Grows with each answer that compiled code leaves to Python."""
    calls, count = [], binding.Binding._count_plain_answer
    monkeypatch.setattr(binding.Binding, "_count_plain_answer", lambda b: calls.append(count(b)))
    return calls


def story(bot, setup, ticks):
    """What a bot did, valued and noted on every tick."""
    match, told = Match(paclab.load(bot), setup, seed=3), []
    while not match.game.over and match.game.tick < ticks:
        match.step()
        values = {way: np.float32(value) for way, value in match.player.values.items()}
        told.append((match.actions[-1], values, str(match.player.explain(match.game)).splitlines()))
    return told


def sees_everything(view):
    game = view.simulate()
    points = game.move(view.random.choice(view.legal_actions))
    if view.setup.rules.takes_other_teams and not game.over:
        game.step("left", ghosts=["up", None, Action.DOWN, "none"])
    for at in (view, game):
        view.note((at.tick, at.score, at.lives, at.level, at.deaths, at.ghosts_eaten, at.over))
        view.note((at.won, at.ending, at.at_decision, at.pills_left, at.power_pills_left, at.fruit))
        view.note((at.legal_actions, at.pacman, at.ghosts, at.pills, at.power_pills, at.tiles[-1]))
        view.note((at.neighbours(), [at.neighbour(way) for way in Action], at.nearest_pill))
        away = [at.distance(ghost.position, at.pacman.position) for ghost in at.ghosts]
        view.note((away, [at.ghost_options(n) for n in range(len(away))], at.towards(None)))
    view.note((points, view.setup.game, game == view, game == game.copy()))
    view.note(View(game).simulate().ghosts)
    return view.towards(view.nearest_pill)


@pytest.mark.parametrize("game", GAMES)
def test_the_compiled_view_shows_what_the_plain_one_does(game, plain_answers):
    setup = Setup.of(game)
    assert story(fast(sees_everything), setup, 300) == story(sees_everything, setup, 300)
    assert not plain_answers


def test_every_name_of_the_view_is_tried_above():
    in_python = {"ask", "observe", "to_dict"}
    assert {name for name in dir(View) if name[0] != "_"} - in_python <= {
        *sees_everything.__code__.co_names,
        *(name for code in sees_everything.__code__.co_consts for name in _names(code)),
    }


def _names(code):
    return getattr(code, "co_names", ())


class Mode(enum.Enum):
    EAT, RUN = 1, 2


class Option(NamedTuple):
    way: Action
    worth: float = 0.5


@dataclasses.dataclass
class Node:
    depth: int
    parent: object = None
    children: list = dataclasses.field(default_factory=list)
    visits = 0

    def size(self):
        return 1 + sum(child.size() for child in self.children)


def evens(limit):
    for number in range(limit):
        if number % 2 == 0:
            yield number


def numbers(view):
    chance = view.random
    n, m, x = chance.randint(-9, 9), chance.randrange(1, 5), chance.uniform(-4, 4)
    view.note((n // m, n % m, n // -m, n % -m, n / m, n**m, -n, ~n, n >> 1, m << 3, n & 6, n ^ m))
    view.note((x // 1.5, x % -1.5, x**2, 0.9**n, abs(x), int(x), round(x), round(x, 2), x < n < m))
    view.note(
        (math.floor(x), math.ceil(x), math.exp(x), math.log(m, 2), math.tanh(x), divmod(n, m))
    )
    view.note(
        (
            math.hypot(n, 0.25),
            math.isinf(x),
            sum(x / k for k in range(1, 9)),
            float(WEIGHTS[1, m % 2]),
        )
    )
    view.note((chance.gauss(0, 1), chance.choices("ab" if n > 99 else (1, 2), weights=[m, 1])))
    view.note(f"{x:+.2f} {n!r:>4} {Action(m - 1).name} " + str(m) + ", ".join(map(str, [n, m])))
    row = np.array([x, n, x / 3]) * 2 - WEIGHTS[0, 1]
    view.note((float(row.mean()), float(np.sum(row / 7)), Action[OPPOSITE[m - 1].upper()]))
    return OPPOSITE[Action(n % 4)] if n % 3 else m - 1


def containers(view):
    chance = view.random
    items = [chance.randrange(6) for _ in range(chance.randint(3, 20))]
    first, *middle, last = items
    view.note((sorted(enumerate(items), key=operator.itemgetter(1), reverse=True), items[::-2]))
    view.note((first, middle, last, items.index(last), items.count(2), items < middle, 3 in items))
    seen, groups = set(middle), collections.defaultdict(list)
    for place, item in enumerate(items):
        groups[item, "key"].append(place)
    view.note((sorted(seen - {0}), dict(groups), groups.pop((last, "key")), len(groups)))
    one, other = {first: 1, last: 1}, {last: 1, first: middle[0]}
    view.note((one.keys() == other.keys(), one.items() == other.items(), one.keys() == {first}))
    view.note((one.keys() == list(one), list(reversed(one.items())), max(other.items())))
    heap, queue = [(item, -place) for place, item in enumerate(items)], collections.deque(items)
    heapq.heapify(heap)
    heapq.heappush(heap, (queue.popleft(), queue.pop()))
    view.note((heapq.heappop(heap), heap, list(queue), bisect.bisect(sorted(items), 2)))
    items[1:3] = {last, 5, first}
    chance.shuffle(items)
    view.note((list(zip(items, evens(7), strict=False)), next((i for i in items if i > 4), None)))
    view.note((list(itertools.product(*[items[:2], [first]])), int(np.argmax(items))))
    return 0


def objects(view):
    count, mode = 0, Mode.EAT if view.random.random() < 0.5 else Mode.RUN

    def grow(node):
        nonlocal count
        count += 1
        node.visits += 1
        while node.depth < 3 and view.random.random() < 0.6:
            node.children.append(grow(Node(node.depth + 1, parent=node)))
        return node

    def worth(way, scale):
        # `any` stops at the first, so how much chance is used shows whether it is lazy.
        return scale * any(view.random.random() < 0.3 for _ in range(5)) + way / 8

    root = grow(Node(0))
    options = [Option(way, functools.partial(worth, scale=mode.value)(way)) for way in Action]
    view.note((root.size(), count, root.visits, mode is Mode.RUN, max(options, key=lambda o: o[1])))
    view.note(copy.deepcopy(view.simulate()).score)
    return dict([options[0]._replace(worth=0.3), *options[1:]])


@pytest.mark.parametrize("bot", [numbers, containers, objects])
def test_everyday_python_means_the_same(bot, plain_answers):
    setup = Setup.of("mspacman")
    assert story(fast(bot), setup, 400) == story(bot, setup, 400)
    assert not plain_answers


@pytest.mark.parametrize("example", ["lookahead_bot", "minimax_bot", "tree_search_bot"])
def test_the_examples_play_the_same_games(example, plain_answers):
    bot = runpy.run_path(str(EXAMPLES / f"{example}.py"))["bot"]
    setup = Setup.of("mspacman")
    assert story(fast(bot), setup, 70) == story(plain(bot), setup, 70)
    assert not plain_answers


def test_a_team_plays_the_same_games_on_any_number_of_threads(plain_answers):
    def team(view, bold=0.5):
        ways = [view.random.choice(view.ghost_options(n) or [None]) for n in range(3)]
        return "aggressive" if view.random.random() < bold else [*ways, "legacy"]

    options = {"game": "mspacman", "games": 6, "settings": {"bold": 0.2}}
    compiled = paclab.evaluate("nearest-pill", ghosts=fast(team), jobs=3, **options)
    assert len(plain_answers) < 3  # each thread may come while it is being compiled
    expected = paclab.evaluate("nearest-pill", ghosts=team, **options)
    assert compiled.results.tolist() == expected.results.tolist()


def test_features_and_a_reward_train_the_same_agent():
    pieces = runpy.run_path(str(EXAMPLES / "experiment.py"))
    one, other = (
        paclab.train(
            "table",
            features=form(pieces["features"]),
            reward=form(pieces["careful"]),
            decisions=3000,
            test_games=2,
            progress=False,
        )
        for form in (plain, fast)
    )
    assert one.features.names == ("pill", "ghost")
    assert one.features.digest == other.features.digest
    assert one.arrays.keys() == other.arrays.keys()
    assert all(np.array_equal(one.arrays[name], other.arrays[name]) for name in one.arrays)


def stumbles(view, how=0):
    if view.tick < 5:
        return "left"
    if how == 0:
        return view.legal_actions[view.tick]
    if how == 1:
        return view.ghosts[-1].position[0]
    if how == 2:
        return 1 // (view.tick - view.tick)
    if how == 3:
        return stumbles(view, how)
    if how == 4:
        return view.tick
    while how == 5:
        pass
    if how == 6:
        HISTORY.append(view.tick)
    if how == 7:
        return "up" if list(zip([1], [2], [3], [4, 5], strict=True)) else "down"
    try:
        return [0, 1][view.tick % 3]
    except IndexError:
        return (2**62 * view.tick + 3) % 4 if view.tick % 2 else view.ask("nearest-pill")


@pytest.mark.parametrize(
    ("how", "message"),
    [
        (0, r"tick 6 \(--seed 0 --index 0\): IndexError(?s:.*)legal_actions\[view.tick\]"),
        (1, "TypeError: 'NoneType'"),
        (2, "ZeroDivisionError"),
        (3, "RecursionError"),
        (4, "6 is not an action"),
        (5, r"took over 0.05 s(?s:.*)in stumbles"),
        (6, r"keeps nothing from one answer to the next(?s:.*)HISTORY.append"),
        (7, "ValueError: zip"),
    ],
)
def test_a_fault_is_an_error_with_the_users_line(how, message, monkeypatch):
    monkeypatch.setattr(guard.limits, "answer_seconds", 0.05 if how == 5 else 20)
    with pytest.raises(PaclabError, match=message):
        paclab.evaluate(fast(stumbles), game="mspacman", games=1, settings={"how": how})


def test_an_error_reads_the_same_as_the_plain_functions():
    messages = []
    for form in (plain, fast):
        with pytest.raises(PaclabError) as caught:
            paclab.evaluate(form(stumbles), game="mspacman", games=1)
        messages.append(str(caught.value))
    assert messages[0] == messages[1]


def test_what_machine_code_cannot_finish_is_left_to_python(plain_answers):
    options = {"game": "mspacman", "games": 2, "settings": {"how": 8}, "rules": SHORT}
    results = [paclab.evaluate(form(stumbles), **options).results for form in (plain, fast)]
    assert results[0].tolist() == results[1].tolist()
    assert plain_answers


def count_moves(view):
    global HISTORY
    HISTORY = 1


@pytest.mark.parametrize(
    ("bot", "advice"),
    [
        (lambda view: random.choice(view.legal_actions), "use `view.random`"),
        (lambda view: view.nearest_pil, "did you mean `nearest_pill`"),
        (lambda view: np.linalg.norm(view.pacman.position), "`numpy.norm` .* use lists"),
        (lambda view: WEIGHTS[0] @ WEIGHTS[1], "work out an array @ an array"),
        (lambda view: next(iter(set(view.pills))), "a set has no fixed order"),
        (lambda view: view.towards(), "`Position.towards` is not given its argument `target`"),
        (lambda view: f"{view.tick}" == "3", "can only go to `view.note`"),
        (count_moves, "keeps nothing from one answer to the next"),
    ],
)
def test_what_cannot_be_compiled_gets_advice(bot, advice):
    with pytest.raises(PaclabError, match=advice) as raised:
        paclab.evaluate(fast(bot), games=1)
    lines = str(raised.value).splitlines()
    line = bot.__code__.co_firstlineno + 2 * (bot is count_moves)
    assert f'test_own_fast.py", line {line}' in lines[1]
    assert len(lines) == 4


def test_an_edit_takes_effect_and_nothing_else_is_compiled_again():
    def first_move(**settings):
        with event.install_recorder("numba:compile") as compiling:
            move = paclab.Controller("mine.py", settings=settings).act(Game())
        return move, bool(compiling.buffer)

    Path("mine.py").write_text(
        "import paclab, ways\n@paclab.fast\ndef bot(view, turn=0):\n    return ways.way(turn)"
    )
    Path("ways.py").write_text("TABLE = [0, 1]\ndef way(turn):\n    return TABLE[turn]")
    assert first_move()[0] == 0
    assert first_move(turn=1) == (1, False)
    Path("ways.py").write_text("TABLE = [2, 1]\ndef way(turn):\n    return TABLE[turn]")
    assert first_move() == (2, False)
    Path("ways.py").write_text("TABLE = [2, 1]\ndef way(turn):\n    return TABLE[turn]+1")
    assert first_move()[0] == 3
    assert "ways" not in sys.modules


def test_a_function_without_source_is_compiled(plain_answers):
    scope = {"paclab": paclab}
    exec("@paclab.fast\ndef bot(view):\n    return view.towards(view.nearest_pill)", scope)
    mine, built_in = (paclab.evaluate(bot, games=5) for bot in (scope["bot"], "nearest-pill"))
    assert mine.results.tolist() == built_in.results.tolist()
    assert not plain_answers
