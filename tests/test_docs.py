import inspect
import re
from pathlib import Path

import pytest

import counterlens.core

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]


def test_the_python_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "python.md").read_text(encoding="utf-8"), re.S)
    exec("\n".join(examples), {})
    assert (tmp_path / "explanation" / "counterfactual.png").exists()
    assert (tmp_path / "dot.counterlens").exists()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(encoding="utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


def test_every_name_of_the_api_has_a_docstring():
    public = [each for name, each in vars(counterlens.core).items() if name[0] != "_" and callable(each)]
    for module in (counterlens.core.edits, counterlens.core.shapes, counterlens.core.cutting, counterlens.core.tracing):
        own = [each for each in vars(module).values() if getattr(each, "__module__", None) == module.__name__]
        public += [each for each in own if inspect.isfunction(each) and each.__name__[0] != "_"]
    assert len(public) > 60
    assert [each.__name__ for each in public if not each.__doc__ or each.__doc__.startswith(f"{each.__name__}(")] == []
