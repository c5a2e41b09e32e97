"""The options of a compilation, as the commands and the Python API share them."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from hdl.core import check_stride
from synth.choices import check_choices, check_effort
from synth.errors import InputError

NetworkName = Literal["auto", "minsky", "goudreau", "higher", "first", "smallest", "layered"]
Goal = Literal["balanced", "area", "speed"]
Labels = Literal["whole", "list", "string"]

MAX_EPSILON = 1 << 20

# The fields of Options, by the stage that reads them.
READING = ("start", "kind", "labels", "search", "ignore_case", "open")
NETWORK = ("network", "codes", "inputs", "keep_states", "epsilon", "optimize", "effort", "seed")
CORE = ("name", "core", "neurons", "stride", "register_outputs", "state_port")


@dataclass(frozen=True, kw_only=True)
class Options:
    """Each field is the command-line option of the same name. None leaves the choice to slrnn."""

    # Reading
    start: str | None = None
    kind: Literal["acceptor", "mealy", "moore"] | None = None
    labels: Labels | None = None
    search: bool = False
    ignore_case: bool = False
    open: Literal["hold", "free"] | None = None
    # The network
    network: NetworkName = "auto"
    codes: Path | None = None
    inputs: Literal["binary", "onehot"] = "binary"
    keep_states: bool = False
    epsilon: int | None = None
    optimize: Goal | None = None
    effort: float = 1.0
    seed: int = 1
    # The core
    name: str | None = None
    core: Literal["step", "stream"] | None = None
    neurons: Literal["accumulator", "folded"] | None = None
    stride: int = 1
    register_outputs: bool = False
    state_port: bool = False

    def __post_init__(self) -> None:
        check_choices(self)
        for name, value in {"epsilon": self.wanted_epsilon, "seed": self.seed, "stride": self.stride}.items():
            if not isinstance(value, int):
                raise InputError(f"{name} must be an integer, not {value!r}")
        if self.codes is not None:
            object.__setattr__(self, "codes", Path(self.codes))  # Callers often give text.
        if self.epsilon is not None and not 0 <= self.epsilon <= MAX_EPSILON:
            raise InputError(f"epsilon must be from 0 to {MAX_EPSILON}, not {self.epsilon}")
        check_stride(self.stride)
        check_effort(self.effort)

    def changed(self, fields: Iterable[str]) -> list[str]:
        """Those of the fields that do not have their defaults."""
        return [field for field in fields if getattr(self, field) != getattr(Options, field)]

    def refuse(self, fields: Iterable[str], what: str) -> None:
        """An option that does not apply is an error, so that none is silently ignored."""
        for field in self.changed(fields):
            raise InputError(f"--{field.replace('_', '-')} does not apply to {what}")

    @property
    def wanted_epsilon(self) -> int:
        """Folded neurons add nothing up, so by default an optimised network spends no margin."""
        return (0 if self.optimize else 1) if self.epsilon is None else self.epsilon
