"""Every example in the docs and in examples/ runs."""

import ast
import re
import runpy
import shutil
import sys
from itertools import pairwise
from pathlib import Path
from types import ModuleType

import pytest
from public_names import listing

import townsfolk as tf
from townsfolk.cli import main
from townsfolk.components.settings import Settings, Weights

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(DOCS.glob("**/*.md"))]
#: Each folder is a tutorial, whose pages build on each other.
TUTORIALS = {path.name: sorted(path.glob("*.md")) for path in sorted(DOCS.glob("*/"))}
PROGRAMS = TUTORIALS | {
    page.relative_to(ROOT).as_posix(): [page] for page in PAGES if page.parent in (ROOT, DOCS)
}
BLOCK = re.compile(r"^```python\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def read(page):
    return page.read_text(encoding="utf-8")


def links(page):
    """The file and the anchor of each link within the repository."""
    found = re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", read(page))
    return [((page.parent / to).resolve() if to else page, anchor) for to, anchor in found]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", read(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    shutil.copy(ROOT / "examples/clinic.toml", tmp_path)
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "pages",
    [
        pytest.param(pages, id=name, marks=[pytest.mark.slow] * (pages[0].parent != ROOT))
        for name, pages in PROGRAMS.items()
        if any(BLOCK.search(read(page)) for page in pages)
    ],
)
def test_the_code_on_a_page_runs(pages, monkeypatch):
    monkeypatch.setitem(sys.modules, "page", module := ModuleType("page"))
    for page in pages:
        for block in BLOCK.finditer(text := read(page)):
            # Blank lines stand in for the prose, so that a traceback gives the line on the page.
            code = "\n" * text.count("\n", 0, block.start(1)) + block[1]
            exec(compile(code, str(page), "exec"), vars(module))


@pytest.mark.slow
@pytest.mark.parametrize("example", sorted(ROOT.glob("examples/*.py")), ids=lambda p: p.name)
def test_an_example_runs_and_prints(example, capsys):
    runpy.run_path(str(example), run_name="__main__")
    assert capsys.readouterr().out


def test_links_between_pages_lead_somewhere():
    found = [(page.name, to, anchor) for page in PAGES for to, anchor in links(page)]
    assert found
    assert [(name, to) for name, to, _ in found if not to.exists()] == []
    assert [(name, to, at) for name, to, at in found if at and at not in anchors(to)] == []


def test_the_index_lists_every_page():
    listed = {to for to, _ in links(DOCS / "README.md")}
    assert set(DOCS.glob("**/*.md")) - listed == {DOCS / "README.md"}


@pytest.mark.parametrize("name", TUTORIALS)
def test_each_step_of_a_tutorial_ends_with_a_link_to_the_next(name):
    for page, following in pairwise(TUTORIALS[name]):
        assert links(page)[-1] == (following, "")


def test_the_documented_defaults_are_those_of_the_code():
    rows = re.findall(
        r"^\| `(\w+)` \| ([\d.]+) \|[^|]*\|$", read(ROOT / "docs/behaviour.md"), re.MULTILINE
    )
    defaults = {key: value for model in (Settings(), Weights()) for key, value in model}
    stated = {key: float(value) for key, value in rows if key in defaults}
    assert stated
    assert stated == {key: defaults[key] for key in stated}


def test_the_source_files_that_pages_name_are_there():
    folders = "|".join(path.name for path in ROOT.iterdir() if path.name.isalpha())
    named = {path for p in PAGES for path in re.findall(rf"`((?:{folders})/[a-z_/.\d]*)`", read(p))}
    assert named
    assert [p for p in named if not (ROOT / p).exists() and not p.startswith("build/")] == []


@pytest.mark.parametrize("path", sorted(ROOT.glob("examples/**/*.py")), ids=lambda p: p.name)
def test_an_example_imports_nothing_private(path):
    public = {line.partition("(")[0].partition(" ")[0] for line in listing()}
    public |= {name.rpartition(".")[0] for name in public}
    used = set()
    for node in ast.walk(ast.parse(read(path))):
        if isinstance(node, ast.ImportFrom):
            used |= {f"{node.module}.{alias.name}" for alias in node.names}
        elif isinstance(node, ast.Import):
            used |= {alias.name for alias in node.names}
        elif isinstance(node, ast.Attribute) and ast.unparse(node.value) == "tf":
            used.add(f"townsfolk.{node.attr}")
    ours = {name for name in used if name.startswith("townsfolk")}
    assert ours
    assert ours - public == set()


@pytest.mark.slow
def test_the_hamlet_does_what_its_tutorial_says(monkeypatch):
    world = ""
    for text in map(read, TUTORIALS["worlds"][:4]):
        world += "".join(re.findall(r"^```toml\n(.*?)^```$", text, re.MULTILINE | re.DOTALL))
        Path("hamlet.toml").write_text(world, encoding="utf-8")
        for command in re.findall(r"^townsfolk .*", text, re.MULTILINE):
            monkeypatch.setattr(sys, "argv", command.split())
            with pytest.raises(SystemExit, match=r"^0$"):
                main()
    usual = tf.Run("days").at().summary()
    assert usual["counts"]["trigger fine"] > 0
    assert usual["critical_share"] < 0.05
    assert usual["things"]["bread"]["used"] > 20
    Path("hamlet.toml").write_text(world.replace("initial = 2", "initial = 5"))
    (dear := tf.Simulation(tf.load("hamlet.toml"))).step(usual["ticks"])
    assert dear.summary()["critical_share"] > 2 * usual["critical_share"]
