"""`slrnn learn`."""

from pathlib import Path
from typing import Any

import click

from slrnn.commands import common
from synth.errors import CheckFailed
from synth.learn.settings import Training


@click.command("learn")
@click.argument("strings", type=click.Path(path_type=Path))
@click.option("--rules", metavar="MACHINE", help="A partial acceptor that the result must contain.")
@click.option(
    "--test", type=click.Path(path_type=Path), metavar="FILE", help="Strings to score the result on."
)
@common.option("hints", "Only start from the rules; training may overwrite them.", Training)
@common.option("order", "The trained network's order.", Training)
@common.option(
    "activation",
    "Its units; hard limiters learn by the pseudo-gradient. auto combines tanh and linear networks.",
    Training,
)
@common.option("gradient", "Accumulate the same gradient backwards, or forwards and more slowly.", Training)
@common.option(
    "units", "The units that training starts with.  [default: varies]", Training, type=int, metavar="N"
)
@common.option("effort", "How long to keep trying, as a multiple of the usual.", Training, type=float)
@common.option("seed", "For the first weights and the noise.", Training, type=int)
@common.option("start", "The rules' start state, in place of the file's.", metavar="STATE")
@common.option("kind", "Say acceptor for rules in DOT that have no accepting state.")
@common.option("labels", "Whether a label such as a,b in the rules is one symbol, a list, or a string.")
@common.option("network", "The construction of the integer network.")
@common.option("epsilon", "The error that its sums must tolerate.  [default: 1]", type=int, metavar="E")
@common.out_option
@common.json_option
def command(
    strings: Path, rules: str | None, test: Path | None, out: Path | None, as_json: bool, **values: Any
) -> None:
    """Learn a machine from labelled strings, keeping the rules that are known.

    STRINGS is an Abbadingo, Stamina or CSV file. If the result misses training strings, it is written all the
    same and the exit status is 1.
    """
    from slrnn.stages.learning import learn

    training = common.take(Training, values)
    result = learn(strings, training, common.take_options(values), rules=rules, test=test, out=out)
    common.print_result(result, as_json)
    if missed := result.report["learning"]["training"]["missed"]:
        raise CheckFailed(
            f"the network misses {missed:,} of the training strings; "
            "check their labels, or try --rules, more short strings or a higher --effort"
        )
