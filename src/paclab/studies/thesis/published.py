"""What the thesis reports: Domínguez Estévez 2017, chapter 5."""

from typing import NamedTuple

TABLE_1, TABLE_2 = "table thesis-1", "table thesis-2"
CBR_1, CBR_2, CBR_3 = "cbr thesis-1", "cbr thesis-2", "cbr thesis-3"
RANDOM = "random-turns"


class Experiment(NamedTuple):
    name: str
    section: str
    summary: str
    figures: tuple[str, str]
    """The numbers of its score and its time curves."""
    rivals: tuple[str, ...] = ()
    """The earlier experiments that its text compares it with."""


EXPERIMENTS = (
    Experiment(TABLE_1, "5.1.1", "Q-learning on pills, paid in points", ("5.1", "5.2")),
    Experiment(TABLE_2, "5.1.2", "Q-learning on ghosts, paid in time", ("5.3", "5.4"), (TABLE_1,)),
    Experiment(CBR_1, "5.2.1", "Cases weighing pills", ("5.5", "5.6"), (TABLE_1, TABLE_2)),
    Experiment(CBR_2, "5.2.2", "Cases weighing ghosts", ("5.7", "5.8"), (TABLE_2,)),
    Experiment(CBR_3, "5.2.3", "Cases weighing both", ("5.9", "5.10"), (CBR_1, CBR_2)),
)

TEST_GAMES = 100
TABLE_FIGURES = ("mean_score", "mean_ticks", "max_score", "max_ticks", "max_level")
TABLE = {  # its table 5.1, from one run of each
    CBR_1: (3438, 1193, 8880, 4930, 2),
    CBR_2: (2364, 2478, 11690, 8976, 3),
    CBR_3: (1950, 1461, 6710, 4666, 2),
}


class Claim(NamedTuple):
    """That one bot has more of a figure than another."""

    section: str
    figure: str
    higher: str
    lower: str


CLAIMS = (
    Claim("5.1.1", "mean_score", TABLE_1, RANDOM),
    Claim("5.1.2", "mean_ticks", TABLE_2, TABLE_1),
    Claim("5.2.1", "mean_score", CBR_1, TABLE_1),
    Claim("5.2.1", "mean_score", CBR_1, TABLE_2),
    Claim("5.2.2", "mean_ticks", CBR_2, TABLE_2),
    Claim("5.2.3", "mean_score", CBR_1, CBR_2),
    Claim("5.2.3", "mean_ticks", CBR_2, CBR_1),
    Claim("5.2.3", "mean_score", CBR_1, CBR_3),
    Claim("5.2.3", "mean_ticks", CBR_2, CBR_3),
)
