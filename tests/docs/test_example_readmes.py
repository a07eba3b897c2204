"""The commands in each example's README run in a copy of that example."""

import pytest

from tests.docs.blocks import PAGES
from tests.docs.reader import STARTS, follow
from tests.projects import REPO, ProjectCopy


@pytest.mark.parametrize("name", sorted(f.parent.name for f in REPO.glob("examples/*/README.md")))
def test_a_reader_can_follow_the_readme(name, tmp_path, monkeypatch):
    page = f"examples/{name}/README.md"
    monkeypatch.setitem(PAGES, page, REPO / page)
    monkeypatch.setitem(STARTS, page, lambda folder: ProjectCopy.example(folder, name))
    follow(page, tmp_path / name)
