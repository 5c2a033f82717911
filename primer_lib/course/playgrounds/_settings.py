"""The kinds of setting that a playground's model can have."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any

from primer_lib import _validation as valid


@dataclass(frozen=True)
class Number:
    """A setting on a slider. It is whole if `start` is an int.

    Attributes:
        log: Whether equal moves multiply the value by equal factors.
        plays: Whether it counts steps of training, which can be played.
        kernel: The one kernel to which it applies, if it does not to all.
    """

    name: str
    label: str
    low: float
    high: float
    start: float
    _: KW_ONLY
    log: bool = False
    plays: bool = False
    kernel: str | None = None

    @property
    def is_whole(self) -> bool:
        return isinstance(self.start, int)

    def read(self, value: Any) -> float:
        """Return the value, or raise if the slider could not have given it."""
        value = valid.number(self.name, value, f"[{self.low}, {self.high}]")
        if self.is_whole and value != int(value):
            raise ValueError(f"{self.name} must be whole; got {value}.")
        return int(value) if self.is_whole else float(value)

    def described(self) -> dict[str, Any]:
        return vars(self) | {"whole": self.is_whole}


@dataclass(frozen=True)
class Options:
    """A setting in a menu, with a caption for each value. The first starts."""

    name: str
    label: str
    options: Mapping[str, str]
    kernel = None

    @property
    def start(self) -> str:
        return next(iter(self.options))

    def read(self, value: Any) -> str:
        """Return the value, or raise if the menu could not have given it."""
        valid.choice(self.name, value, self.options)
        return value

    def described(self) -> dict[str, Any]:
        return vars(self) | {"start": self.start}
