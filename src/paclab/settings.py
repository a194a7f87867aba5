"""Typed settings. One declaration gives the default, range, help text, `--set` key and TOML key."""

import operator
from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from paclab.errors import PaclabError, unknown
from paclab.files import beside


class Settings(BaseModel):
    """Frozen, checked values. A field's docstring is its help text."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        use_attribute_docstrings=True,
        defer_build=True,  # keeps start-up short
    )

    noun: ClassVar[str] = "setting"
    file_fields: ClassVar[tuple[str, ...]] = ()
    """Those that name a file or a run folder, which is looked for beside a TOML file."""

    @classmethod
    def checked(cls, values: Mapping[str, Any]) -> Self:
        """These values over the defaults, or a `PaclabError` that names the key at fault."""
        if not isinstance(values, Mapping):
            raise PaclabError(f"expected a table of {cls.noun}s, such as {{'key': 1}}: {values!r}")
        for key in values:
            if key not in cls.model_fields:
                raise unknown(cls.noun, key, cls.model_fields)
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            raise PaclabError(cls._describe(error, values)) from None

    @classmethod
    def located(cls, values: Mapping[str, Any], folder: Path) -> dict[str, Any]:
        """These values, with the files that they name taken from `folder` if they are there."""
        files = {key: beside(folder, values[key]) for key in cls.file_fields if key in values}
        return {**values, **files}

    @classmethod
    def _describe(cls, error: ValidationError, values: Mapping[str, Any]) -> str:
        problems = error.errors()
        where = problems[0]["loc"][:1]
        # A union reports one problem for each of its members.
        reasons = dict.fromkeys(
            problem["msg"].removeprefix("Value error, ").replace("Input should", "should")
            for problem in problems
            if problem["loc"][:1] == where
        )
        reason = ", or ".join(reasons)
        if not where:
            return reason
        key = str(where[0])
        given = f" = {values[key]!r:.80}" if key in values else ""
        return f"{cls.noun} {key}{given}: {reason}"

    def as_dict(self) -> dict[str, Any]:
        """Plain values, fit for JSON and TOML. Those that are not set (None) are left out."""
        return self.model_dump(mode="json", exclude_none=True)


def whole_number(name: str, value: Any, least: int, most: int) -> int:
    """`value` as an int, if it is a whole number from `least` to `most`."""
    is_whole = hasattr(value, "__index__") and not isinstance(value, bool)
    if not is_whole or not least <= value <= most:
        raise PaclabError(f"{name} must be a whole number from {least} to {most:,}, not {value!r}")
    return operator.index(value)
