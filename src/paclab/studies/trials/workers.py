"""Where trials run. This machine's cores are in `local`, and a Dask cluster in `cluster`."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

from paclab.studies.trials.task import Product
from paclab.studies.trials.trial import Trial

OnProduct = Callable[[Trial, Product], None]
OnWork = Callable[[float], None]
"""Told how many trials' worth of work is done."""


class Workers(ABC):
    @abstractmethod
    def run(self, trials: Sequence[Trial], on_product: OnProduct, on_work: OnWork) -> None:
        """Run the trials, and hand over each one's product as soon as it is ready."""
