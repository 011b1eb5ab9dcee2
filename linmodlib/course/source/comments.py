"""Take the comments out of Markdown: unseen on the page, they are still in its source."""

from collections.abc import Iterator

from linmodlib.course.source.markdown import Span, find, is_verbatim, parse, rewrite


def without_comments(markdown: str) -> str:
    """The text without `<!-- ... -->`, `[//]: # (...)` and lines that start with `%`.

    Code keeps them.
    """
    unused = {"", "#"} - {link.target for link in find(markdown, "link")}
    notes = [part for part in find(markdown, "definition") if part.target in unused]
    lines = [(part.start, part.end + 1) for part in [*find(markdown, "comment"), *notes]]
    return rewrite(markdown, [(span, "") for span in [*lines, *_html_comments(markdown, lines)]])


def _html_comments(markdown: str, line_comments: list[Span]) -> Iterator[Span]:
    """One that runs over several paragraphs is none to the parser, but was meant to be hidden."""
    verbatim = [(part.start, part.end) for part in parse(markdown) if is_verbatim(part)]
    position = 0
    while (start := markdown.find("<!--", position)) >= 0:
        position = start + 1
        if any(left <= start < right for left, right in [*verbatim, *line_comments]):
            continue
        if (end := markdown.find("-->", start)) >= 0:
            position = end + len("-->")
            yield start, position
        elif any(part.start <= start < part.end for part in find(markdown, "html")):
            yield start, len(markdown)
