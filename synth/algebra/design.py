"""The choices that turn a machine into linear systems."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from synth.choices import check_choices
from synth.errors import InputError

MAX_ROWS = 1024
MAX_COLUMNS = 1100

Order = int | Literal["powers"]
OutputForm = Literal["layer", "state", "late"]


@dataclass(frozen=True, kw_only=True)
class Design:
    """Each field is the option of `slrnn explain` with the same name. Codes left at None are one-hot."""

    order: Order = 1
    activation: Literal["hard", "sigmoid", "gs3", "stairs"] | None = None
    outputs: OutputForm = "layer"
    inputs: Literal["onehot", "binary"] | None = None
    states: Literal["onehot", "binary", "split"] | None = None
    codes: Path | None = None
    spare: int = 0
    epsilon: int | None = None
    keep_states: bool = False

    def __post_init__(self) -> None:
        check_choices(self)
        if self.order == "powers":
            if self.activation in ("hard", "sigmoid"):
                raise InputError("--order powers needs many exact values: use --activation stairs or gs3")
            if self.inputs or self.states or self.codes or self.spare:
                raise InputError(
                    "--order powers has its own codes: drop --inputs, --states, --codes and --spare"
                )
        elif not isinstance(self.order, int) or self.order < 1:
            raise InputError(f"order must be a whole number from 1, or powers, not {self.order!r}")
        if self.epsilon is not None and (self.activation not in (None, "hard") or self.order == "powers"):
            raise InputError("--epsilon applies to --activation hard alone")
        if self.epsilon is not None and self.epsilon < 0:
            raise InputError(f"epsilon must be at least 0, not {self.epsilon}")
        if not 0 <= self.spare <= MAX_COLUMNS:
            raise InputError(f"spare must be from 0 to {MAX_COLUMNS}, not {self.spare}")
