from dataclasses import fields
from pathlib import Path

import pytest

from slrnn.options import CORE, NETWORK, READING, Options
from synth.errors import InputError


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"epsilon": 0.5}, "epsilon must be an integer, not 0.5"),
        ({"stride": "4"}, "stride must be an integer, not '4'"),
        ({"seed": None}, "seed must be an integer, not None"),
        ({"network": None}, "network must be one of auto, minsky"),
        ({"optimize": True}, "optimize must be one of balanced, area, speed, not True"),
    ],
)
def test_a_value_of_the_wrong_kind_is_named(values, message):
    with pytest.raises(InputError, match=message):
        Options(**values)


def test_a_file_of_codes_may_be_named_by_text():
    assert Options(codes="codes.toml") == Options(codes=Path("codes.toml"))


def test_each_option_belongs_to_one_stage():
    assert sorted(READING + NETWORK + CORE) == sorted(field.name for field in fields(Options))
