"""The choices that shape a run of the learner."""

from dataclasses import dataclass
from typing import Literal

from synth.choices import check_choices, check_effort
from synth.errors import InputError

Order = Literal["second", "first"]
Activation = Literal["tanh", "hard", "linear"]
Method = Literal["bptt", "rtrl"]


@dataclass(frozen=True, kw_only=True)
class Training:
    """Each field is the option of `slrnn learn` of the same name."""

    order: Order = "second"
    activation: Literal["auto"] | Activation = "auto"
    gradient: Method = "bptt"
    units: int | None = None
    hints: bool = False
    effort: float = 1.0
    seed: int = 1

    def __post_init__(self) -> None:
        check_choices(self)
        check_effort(self.effort)
        if self.activation == "linear" and self.order == "first":
            raise InputError("a first-order network of linear units cannot hold states; use --order second")
