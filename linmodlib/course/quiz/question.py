"""Read a question file: a title, code, a story, the parts to answer, and a solution.

Whatever is out of place is an error, since it might be an answer that students would see.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from textwrap import dedent

from markdown_it.token import Token

from linmodlib.course.quiz.typesetting import PARSER
from linmodlib.errors import LinmodError, suggestion

# With no spaces inside the braces only a name counts, as LaTeX has double braces too.
FIELD = re.compile(r"\{\{ +(.+?) +\}\}|\{\{([A-Za-z_][\w.:%]*)\}\}")
_UNSEEN = re.compile(r"\A---\n.*?\n---\n|<!--.*?-->|^%[^\n]*", re.DOTALL | re.MULTILINE)
_TICK = re.compile(r"\[(?:([xX ])|\{\{ *(.+?) *\}\})\] +")
_OPTION = re.compile(r"\s*^:([\w-]+): *(.*)", re.MULTILINE)
_TOLERANCE = re.compile(r"(\d+\.?\d*|\.\d+)(e-?\d+)? ?%?")
_MOST_PARTS = 26  # they are lettered


@dataclass(frozen=True)
class Item:
    """A typical mistake, whose value is `expression`, or an option, which is right if that is."""

    expression: str
    text: str
    reply: str


@dataclass(frozen=True)
class PartSource:
    """A part as written. A choice has no `answer`; a number's items are its mistakes."""

    prompt: str
    marks: int
    answer: str | None
    tolerance: str | None
    items: tuple[Item, ...]


@dataclass(frozen=True)
class Question:
    """Texts are Markdown in which `{{ fields }}` are still to be filled."""

    path: Path
    title: str
    code: tuple[str, ...]  # of each cell, on the lines that it has in the file
    story: str
    parts: tuple[PartSource, ...]
    solution: str


def seen_text(path: Path) -> str:
    """A question's file without its front matter and comments, but with its line numbers."""
    try:
        text = path.read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        known = [other.name for other in path.parent.glob("*.md")]
        hint = suggestion(path.name, known) if known else ""
        raise LinmodError(f"{path}: there is no such question. {hint}".strip()) from None
    except UnicodeDecodeError:
        raise LinmodError(f"{path}: it is not UTF-8 text. Save it again as UTF-8.") from None
    return _UNSEEN.sub(lambda unseen: "\n" * unseen[0].count("\n"), text)


def question_files(folder: Path) -> list[Path]:
    """The questions in a folder and those below it."""
    return sorted(
        path
        for path in folder.rglob("*.md")
        if path.stem.upper() != "README"
        and not any(name.startswith(".") for name in path.relative_to(folder).parts)
    )


def read_question(path: Path) -> Question:
    title, code, parts, story = "", list[str](), list[PartSource](), list[str]()
    solution: list[str] | None = None
    for token, source in _blocks(seen_text(path)):
        line = token.map[0] + 1 if token.map else 0
        name, argument = _directive(token)
        try:
            if name == "code-cell":
                code.append("\n" * line + re.sub(r"(?m)^:[\w-]+:.*", "", token.content))
                compile(code[-1], str(path), "exec")  # to find any error of syntax now
            elif name in ("number", "choice") and solution is None:
                parts.append(_part(name, argument, token.content))
            elif name:
                raise LinmodError(
                    f"{{{name}}} cannot stand here. A question has {{code-cell}}, and before "
                    "its solution {number} and {choice}."
                )
            elif solution is not None:
                solution.append(source)
            elif token.tag == "h1" and not title:
                title = source.strip("#= \n")
            elif token.type == "heading_open" and source.strip("#- \n").lower() == "solution":
                solution = []
            elif token.type == "heading_open":
                raise LinmodError("the only heading between title and solution is `## Solution`.")
            elif parts:
                raise LinmodError("move this text into a part, or under `## Solution`.")
            else:
                story.append(source)
        except SyntaxError as error:
            raise LinmodError(f"{path}, line {error.lineno}: {error.msg}.") from None
        except LinmodError as error:
            raise LinmodError(f"{path}, line {line}: {error}") from None
    for present, needed in [
        (title, "a title, as in `# Two diets`"),
        (0 < len(parts) <= _MOST_PARTS, f"1 to {_MOST_PARTS} {{number}} or {{choice}} parts"),
        (solution, "a worked solution under `## Solution`"),
    ]:
        if not present:
            raise LinmodError(f"{path}: a question needs {needed}.")
    worked = "\n\n".join(solution or [])
    return Question(path, title, tuple(code), "\n\n".join(story), tuple(parts), worked)


def _blocks(text: str, level: int = 0) -> Iterator[tuple[Token, str]]:
    """The blocks at one depth of a text, each with its source."""
    lines = text.split("\n")
    for token in PARSER.parse(text):
        if token.level == level and token.map:
            yield token, "\n".join(lines[slice(*token.map)]).rstrip()


def _directive(token: Token) -> tuple[str, str]:
    found = re.match(r"\s*\{([\w:-]+)\}(.*)", token.info)
    return (found[1], found[2].strip()) if found else ("", "")


def _part(kind: str, answer: str, body: str) -> PartSource:
    known = ["marks", "tolerance"] if kind == "number" else ["marks"]
    options = {}
    while option := _OPTION.match(body):
        if option[1] not in known:
            raise LinmodError(f"there is no option :{option[1]}:. {suggestion(option[1], known)}")
        options[option[1]], body = option[2].strip(), body[option.end() :]
    marks, tolerance = options.get("marks", "1"), options.get("tolerance")
    if not (marks.isdecimal() and int(marks) > 0):
        raise LinmodError(f":marks: takes a whole number from 1, not {marks!r}.")
    if tolerance is not None and not _TOLERANCE.fullmatch(tolerance):
        raise LinmodError(f":tolerance: takes a number such as 0.05 or 2%, not {tolerance!r}.")
    prompt, items = _text_and_items(body)
    if not prompt:
        raise LinmodError("a part starts with what it asks.")
    if kind == "choice":
        if answer or not 2 <= len(items) <= _MOST_PARTS:
            raise LinmodError("under {choice} come what it asks and a list of two or more options.")
        return PartSource(prompt, int(marks), None, None, tuple(map(_option, items)))
    if not answer:
        raise LinmodError("give the right answer on the first line, as in `:::{number} fit.sigma`.")
    return PartSource(prompt, int(marks), answer, tolerance, tuple(map(_mistake, items)))


def _text_and_items(body: str) -> tuple[str, list[str]]:
    """Split a text from the list that ends it."""
    blocks = list(_blocks(body))
    if any(token.type == "heading_open" or _directive(token)[0] for token, _ in blocks):
        raise LinmodError("this part runs into what follows. Close it with a line `:::`.")
    lists = [n for n, (token, _) in enumerate(blocks) if token.type.endswith("list_open")]
    if lists and lists != [len(blocks) - 1]:
        raise LinmodError("a part has one list, of mistakes or of options, and it comes last.")
    listed = blocks.pop()[1] if lists else ""
    items = [source.lstrip().split(" ", 1)[-1] for _, source in _blocks(listed, level=1)]
    items = [first + "\n" + dedent(rest) for first, _, rest in (x.partition("\n") for x in items)]
    return "\n\n".join(source for _, source in blocks), [item.strip() for item in items]


def _mistake(item: str) -> Item:
    if not (field := FIELD.match(item)):
        raise LinmodError("a mistake starts with its value, as in `- {{ ml }} is the ML estimate`.")
    return Item(split_format(field[1] or field[2])[0], "", item)


def _option(item: str) -> Item:
    if not (tick := _TICK.match(item)):
        raise LinmodError("an option starts with [x], [ ] or a condition: [{{ p < 0.05 }}].")
    text, replies = _text_and_items("x " + item[tick.end() :])  # lest "1. " be read as a list
    return Item(tick[2] or str(tick[1] != " "), " ".join(text[2:].split()), " ".join(replies))


def split_format(field: str) -> tuple[str, str]:
    """A field's expression and its format, as in `p:.3f`."""
    found = re.fullmatch(r"(.+):([+,]*\.?\d*[defg%])", field)
    return (found[1], found[2]) if found else (field, "")
