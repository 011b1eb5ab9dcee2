"""Users' text as Markdown. Students' notebooks load this, without the book's tools."""

import re


def fenced(text: str, info: str = "") -> str:
    """A block of code, whose fence is longer than any inside it."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{info}\n{text}\n{fence}"


def markdown_text(text: str) -> str:
    """Markdown that shows this text as it is, on one line."""
    return re.sub(r"([\\`*_{}\[\]<>#$&!|~])", r"\\\1", " ".join(text.split()))
