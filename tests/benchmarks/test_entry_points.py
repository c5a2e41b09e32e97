import pkgutil
import sys
from importlib import import_module

import pytest

import benchmarks

MODULES = [import_module(module.name) for module in pkgutil.walk_packages(benchmarks.__path__, "benchmarks.")]


@pytest.mark.parametrize("module", [m for m in MODULES if hasattr(m, "main")], ids=lambda m: m.__name__)
def test_each_benchmark_starts_and_explains_itself(module, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", [module.__name__, "--help"])
    with pytest.raises(SystemExit) as ending:
        module.main()
    assert ending.value.code == 0 and "usage:" in capsys.readouterr().out.lower()
