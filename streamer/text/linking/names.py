"""The names that an item goes by: those in its title, and its handles, hashtags and links."""

import re
from collections.abc import Iterator

_BRACKETS = re.compile(r"(?<=\S)\s+(?:\([^()]*\)|\[[^\[\]]*\])")
_ARTICLE_LAST = re.compile(r"([^:]+), (The|An?)(?=:|$)")
_ARTICLE = re.compile(r"(?:the|an?) ", re.IGNORECASE)
_SUBTITLE = re.compile(r": | [-–—|] |, ")
_NUMBERED = re.compile(r"([^:]+?)[:,]?(?: -)? (?:Part|Chapter|Vol\.?|Volume|Episode) (\w+)")
_KIND = re.compile(
    r" (?:caf[eé]|restaurant|diner|bakery|bistro|pizzeria|bar|pub|hotel|hostel|air(?:lines|ways))$", re.I
)

_LINK = re.compile(
    r"(?:https?://)?(?:www\.)?((?:[\w-]+\.)+[^\W\d_]{2,}(?::\d+)?)((?:[/?#][^\s<>\"]*)?)", re.IGNORECASE
)
_TRACKING = re.compile(r"(?<=[?&])(?:utm_\w+|ref|fbclid|gclid)=[^&#]*&?")
_TAG = re.compile(r"@\w+(?:[-.@]\w+)*|#\w+")
_SERVER = re.compile(r"(?<=\w)(?:@|-|\.(?![a-z])).*")
_PARTS = re.compile("[/?&#]")
_MOST_LINK_CHARS = 2_000


def without_brackets(title: str) -> str:
    return _BRACKETS.sub("", title).strip() if "(" in title or "[" in title else title


def title_names(title: str) -> tuple[str, list[str]]:
    """The title without its year or place, and the shorter names that people use for it.

    >>> title_names("Crow, The: Wicked Prayer (2005)")
    ('The Crow: Wicked Prayer', ['The Crow', 'Wicked Prayer', 'Crow: Wicked Prayer'])
    >>> title_names("Quillmoss Cafe (Leeds)")
    ('Quillmoss Cafe', ['Quillmoss'])
    >>> title_names("Rocky Road Part II")
    ('Rocky Road Part II', ['Rocky Road II'])
    """
    name = without_brackets(title)
    if ", " in name and (moved := _ARTICLE_LAST.match(name)):
        name = f"{moved[2]} {moved[1]}{name[moved.end() :]}"
    short = []
    if cut := _SUBTITLE.search(name):
        if cut[0] != ", " or " " in name[: cut.start()]:
            short.append(name[: cut.start()])
        if cut[0] == ": " and " " in name[cut.end() :]:
            short.append(name[cut.end() :])
        if cut[0] == ": " and (article := _ARTICLE.match(name, cut.end())):
            short.append(name[: cut.end()] + name[article.end() :])
    if numbered := _NUMBERED.match(name):
        short.append(f"{numbered[1]} {numbered[2]}")
    if article := _ARTICLE.match(name):
        short.append(name[article.end() :])
    if kind := _KIND.search(name):
        short.append(name[: kind.start()])
    return name, short


def _link(found: re.Match[str]) -> str:
    path = _TRACKING.sub("", found[2]) if "=" in found[2] else found[2]
    return found[1].lower() + path.rstrip(".,;:!?)]'&/").replace("/?", "?")


def exact_names(alias: str) -> list[str]:
    """An alias that is a handle, hashtag or link, as it is compared; then what else may stand for a handle.

    That is its name alone if it has a server, and else its name on any server.

    >>> exact_names("https://www.Shop.example/p/7/?utm_source=x"), exact_names("@Inn@town.example")
    (['shop.example/p/7'], ['@inn@town.example', '@inn'])
    """
    if _TAG.fullmatch(alias):
        name, _, server = (alias := alias.casefold())[1:].partition("@")
        return [alias] if alias[0] == "#" else [alias, f"@{name}" if server else f"{alias}@"]
    return [_link(link)] if len(alias) <= _MOST_LINK_CHARS and (link := _LINK.fullmatch(alias)) else []


def exact_mentions(text: str, start: int) -> Iterator[tuple[str, int]]:
    """The names that the handle, hashtag or link at `start` may stand for, the longest first, with its end.

    >>> [name for name, _ in exact_mentions("https://shop.example/p/7.", 0)]
    ['shop.example/p/7', 'shop.example/p', 'shop.example']
    """
    if tag := _TAG.match(text, start):
        yield tag[0].casefold(), tag.end()
        if server := _SERVER.search(tag[0]):
            name = tag[0][: server.start()].casefold()
            yield (f"{name}@", tag.end()) if server[0][0] == "@" else (name, start + server.start())
    elif link := _LINK.match(text, start, start + _MOST_LINK_CHARS):
        name, stop = _link(link), start + len(link[0].rstrip(".,;:!?)]'"))
        yield name, stop
        for part in reversed([*_PARTS.finditer(name)][:8]):
            yield name[: part.start()], stop
