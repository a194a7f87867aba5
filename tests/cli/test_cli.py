"""What all commands share."""

import os

import pytest
import typer

from paclab.cli import app


@pytest.mark.parametrize("name", ["", *typer.main.get_command(app).commands])
def test_help_shows_no_type_beside_a_flag(cli, name):
    text = cli(*name.split(), "--help").stdout
    assert "--help" in text
    assert "<bool>" not in text


@pytest.mark.parametrize("arguments", ["compare random nearest-pill --games 3", "list mspacman"])
def test_output_that_is_redirected_on_windows(spawn, arguments):
    process = spawn(*arguments.split(), env=os.environ | {"PYTHONIOENCODING": "cp1252"}, text=False)
    output, errors = process.communicate()
    assert process.returncode == 0, errors
    assert b"?" not in output
    assert len(output.splitlines()) > 4
