"""The columns in which reports show figures."""

from paclab.games.rules import Rules
from paclab.runs.measures import MEASURES, WHOLE, ranked_by
from paclab.studies.report import Column

OTHER_COLUMNS = {
    "games": Column("Games", WHOLE),
    "cpu_microseconds_a_tick": Column("CPU microseconds a tick", ",.2f"),
}


def column(figure: str) -> Column:
    """A figure that is not declared is one of an agent's own facts."""
    measure = MEASURES.get(figure)
    return (
        OTHER_COLUMNS.get(figure, Column(figure))
        if measure is None
        else Column(measure.title, measure.style)
    )


def ranking_words(rules: Rules) -> str:
    """Such as "wins, then median win (rounds), then mean score"."""
    return ", then ".join(MEASURES[name].title.lower() for name in ranked_by(rules))
