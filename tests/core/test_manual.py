"""The manual against the product."""

import dataclasses
import inspect
import re
from pathlib import Path

import pytest

import fourdmem
from fourdmem.cli.reference import reference
from fourdmem.facts.record import Facts
from fourdmem.palace import Palace

ROOT = Path(__file__).parents[2]


def test_the_python_pages_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/PYTHON.md").read_text("utf-8"), re.S)
    assert len(blocks) == 5
    exec("\n".join(blocks), {})


def test_the_command_reference_is_current():
    assert (ROOT / "docs/COMMANDS.md").read_text("utf-8") == reference() + "\n"


@pytest.mark.parametrize("handle", [fourdmem.Memory, Facts, Palace])
def test_every_public_method_has_a_docstring(handle):
    public = [(name, member) for name, member in vars(handle).items() if name[0] != "_"]
    assert public and [name for name, member in public if not inspect.getdoc(member)] == []


def test_every_exported_result_is_a_frozen_dataclass():
    exported = [getattr(fourdmem, name) for name in fourdmem.__all__]
    results = [
        each
        for each in exported
        if not issubclass(each, Exception) and "Memory" not in each.__name__
    ]
    assert fourdmem.Note in results
    assert all(dataclasses.is_dataclass(r) and r.__dataclass_params__.frozen for r in results)
