"""The links between the docs, and from them to the project's files."""

import re

import pytest

from tests.support.basics import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)


def links(page):
    """The file and the anchor of each relative link."""
    found = re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose(page))
    return [((page.parent / path).resolve() if path else page, anchor) for path, anchor in found]


def anchors(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_relative_link_and_anchor_resolves(page):
    for target, anchor in links(page):
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_the_readme_links_to_every_page():
    readme = ROOT / "README.md"
    assert set(PAGES) - {target for target, _ in links(readme)} == {readme}
