"""The manual: its code runs, its links lead somewhere and its commands exist."""

import inspect
import re
import shlex
import shutil
from pathlib import Path

import pytest
import typer

import paclab
from paclab.cli import app
from paclab.games.setup import SetupOptions

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=lambda p: p.name)
def test_python_samples_run(page):
    shutil.copytree(ROOT / "examples", "examples")
    namespace = {"__name__": "__main__"}
    for block in blocks(page, "python"):
        exec(compile(block, str(page), "exec"), namespace)


@every_page
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


@every_page
def test_commands_use_real_options(page):
    commands = typer.main.get_command(app).commands
    for line in re.findall(r"^paclab (\w.*)", "".join(blocks(page, "(?:sh|bash)")), re.M):
        name, *words = shlex.split(line.rstrip("\\"), comments=True)
        known = {option for parameter in commands[name].params for option in parameter.opts}
        assert {word for word in words if word.startswith("--")} <= known | {"--help"}, line


@every_page
def test_source_paths_exist(page):
    package = ROOT / "src" / "paclab"
    tops = [path.name for folder in (ROOT, package) for path in folder.iterdir() if path.is_dir()]
    named = re.findall(
        rf"`((?:{'|'.join(map(re.escape, tops))})/[\w./-]*)`", page.read_text("utf-8")
    )
    # `runs/` is also where training writes.
    sources = [name for name in named if not name.startswith("runs/") or name.endswith(".py")]
    assert [
        name for name in sources if not ((ROOT / name).exists() or (package / name).exists())
    ] == []


def test_the_reference_has_every_name_and_parameter():
    text = (ROOT / "docs" / "reference.md").read_text("utf-8")
    rows = dict(re.findall(r"^\| \[`(\w+)`\]\(.*?\)(?:`\((.*?)\)`)?", text, re.M))
    assert rows.keys() == set(paclab.__all__) - {"PaclabError", "__version__"}
    for name, listed in rows.items():
        parameters = inspect.signature(getattr(paclab, name)).parameters if listed else {}
        named = [key for key, it in parameters.items() if it.kind != it.VAR_KEYWORD]
        if "**setup" in listed:
            named = [key for key in named if key not in SetupOptions.__optional_keys__]
        assert re.findall(r"\w+", listed.partition("**")[0]) == named, name
