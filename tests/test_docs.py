"""Every example in the docs and in examples/ runs."""

import re
import runpy
import shutil
import sys
from pathlib import Path
from types import ModuleType

import pytest

from townsfolk.components.settings import Settings, Weights

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```python\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def read(page):
    return page.read_text(encoding="utf-8")


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    shutil.copy(ROOT / "examples/clinic.toml", tmp_path)
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "page",
    [
        pytest.param(page, id=page.name, marks=[pytest.mark.slow] * (page.parent != ROOT))
        for page in PAGES
        if BLOCK.search(read(page))
    ],
)
def test_the_code_on_a_page_runs(page, monkeypatch):
    text, module = read(page), ModuleType("page")
    monkeypatch.setitem(sys.modules, "page", module)
    for block in BLOCK.finditer(text):
        # Blank lines stand in for the prose, so that a traceback gives the line on the page.
        code = "\n" * text.count("\n", 0, block.start(1)) + block[1]
        exec(compile(code, str(page), "exec"), vars(module))


@pytest.mark.slow
@pytest.mark.parametrize("example", sorted(ROOT.glob("examples/*.py")), ids=lambda p: p.name)
def test_an_example_runs_and_prints(example, capsys):
    runpy.run_path(str(example), run_name="__main__")
    assert capsys.readouterr().out


def test_links_between_pages_lead_somewhere():
    links = [p.parent / to for p in PAGES for to in re.findall(r"\]\(([\w./-]+)[#)]", read(p))]
    assert links
    assert [link for link in links if not link.exists()] == []


def test_the_documented_defaults_are_those_of_the_code():
    rows = re.findall(
        r"^\| `(\w+)` \| ([\d.]+) \|[^|]*\|$", read(ROOT / "docs/behaviour.md"), re.MULTILINE
    )
    defaults = {key: value for model in (Settings(), Weights()) for key, value in model}
    stated = {key: float(value) for key, value in rows if key in defaults}
    assert stated
    assert stated == {key: defaults[key] for key in stated}
