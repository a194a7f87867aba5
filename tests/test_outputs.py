"""The one rule for outputs: nothing of the user's is replaced or shadowed."""

from pathlib import Path

import pytest

import paclab
from paclab.files import write_text
from paclab.outputs import Occupied, output, output_folder
from paclab.runs.claims import holds_files


def write(text, overwrite=False):
    with output("out.txt", overwrite) as draft:
        write_text(draft, text)


def publish(files, overwrite=False, **options):
    with output_folder("results", overwrite, **options) as draft:
        for name, text in files.items():
            write_text(draft / name, text)


def results():
    found = (path for path in Path("results").rglob("[!.]*") if path.is_file())
    return {path.relative_to("results").as_posix(): path.read_text() for path in found}


def test_a_file_is_replaced_only_by_the_same_bytes_or_on_request():
    write("first")
    write("first")
    with pytest.raises(Occupied, match=r"out\.txt.*--overwrite"):
        write("other")
    assert Path("out.txt").read_text() == "first"
    write("other", overwrite=True)
    assert Path("out.txt").read_text() == "other"


def test_a_folder_loses_its_stale_results_and_nothing_of_the_users():
    publish({"a.csv": "1", "old/b.csv": "2", "edited.csv": "3"})
    write_text("results/edited.csv", "mine")
    write_text("results/notes.txt", "mine")
    publish({"a.csv": "4"}, overwrite=True)
    assert results() == {"a.csv": "4", "edited.csv": "mine", "notes.txt": "mine"}
    assert not Path("results/old").exists()


def test_an_edited_result_is_kept_and_the_rest_is_still_written():
    publish({"a.csv": "1", "best.toml": "2"})
    write_text("results/best.toml", "mine")
    for _ in range(2):
        with pytest.raises(Occupied, match=r"best\.toml"):
            publish({"a.csv": "3", "best.toml": "4"})
        assert results() == {"a.csv": "3", "best.toml": "mine"}


def test_a_folder_from_before_manifests_is_taken_over():
    write_text("results/a.csv", "1")
    publish({"a.csv": "2"}, unrecorded=["*.csv"])
    assert results() == {"a.csv": "2"}


def test_the_systems_own_files_leave_a_folder_empty():
    for name in (".DS_Store", "Thumbs.db", "desktop.ini"):
        write_text(f"run/{name}", "x")
    assert not holds_files(Path("run"))
    write_text("run/notes", "x")
    assert holds_files(Path("run"))


def test_an_agent_file_is_not_replaced_unasked(small_dqn):
    small_dqn.save("bot.safetensors")
    small_dqn.save("bot.safetensors")
    with pytest.raises(Occupied):
        paclab.load("dqn").save("bot.safetensors")
    assert paclab.load("bot.safetensors").origin == small_dqn.origin


def test_a_name_that_is_also_a_run_is_never_guessed(small_dqn):
    Path("dqn").mkdir()
    assert paclab.load("dqn").shipped
    small_dqn.save("dqn/agent.safetensors")
    with pytest.raises(paclab.PaclabError, match=r"write \./dqn for yours"):
        paclab.load("dqn")
    assert paclab.load("./dqn").origin == paclab.load(Path("dqn")).origin == small_dqn.origin
    assert paclab.load("builtin:dqn").shipped
