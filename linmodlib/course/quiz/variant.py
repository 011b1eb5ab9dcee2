"""One draw of a question, with every text filled in, and the rule by which answers are judged."""

import csv
import io
import math
import re
from dataclasses import dataclass, replace
from html import unescape
from string import ascii_lowercase, ascii_uppercase
from typing import Any

from linmodlib.course.quiz.typesetting import as_html

ACCURACY = "Give numbers to at least three significant figures, unless a part says otherwise."
PICTURE = re.compile(r"data:image/png;base64,([A-Za-z0-9+/=]+)")
_NUMBER = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)(e[+-]?[0-9]+)?")


@dataclass(frozen=True)
class Answer:
    """A right or foreseen wrong answer. An option's value is its position, and it has a text."""

    value: float
    tolerance: float
    right: bool
    reply: str = ""
    text: str = ""

    def fits(self, given: float) -> bool:
        return abs(given - self.value) <= self.tolerance * (1 + 1e-9)  # the edge is inside


@dataclass(frozen=True)
class Part:
    """One thing to answer. No two of its answers overlap, and just one is right."""

    prompt: str
    marks: int
    is_choice: bool
    answers: tuple[Answer, ...]

    @property
    def key(self) -> Answer:
        return next(answer for answer in self.answers if answer.right)

    def read(self, typed: str) -> float | None:
        """The number that a student typed, or the position of the option that they named."""
        if not self.is_choice:
            return read_number(typed)
        letters = list(ascii_uppercase[: len(self.answers)])
        texts = [unescape(option.text).strip("(). ").upper() for option in self.answers]
        given = typed.strip("(). ").upper()
        names = letters if given in letters else texts
        return names.index(given) if given and names.count(given) == 1 else None

    def judge(self, given: float) -> Answer | None:
        return next((answer for answer in self.answers if answer.fits(given)), None)

    def shown(self, answer: Answer, figures: int = 6) -> str:
        """An answer as a student would give it."""
        if self.is_choice:
            return ascii_uppercase[int(answer.value)]
        texts = (f"{float(f'{answer.value:.{n}g}'):.12g}" for n in range(figures, 13))
        return next(text for text in texts if answer.fits(float(text)))

    @property
    def options(self) -> str:
        """A choice's options as a list in Markdown, under the letters that students give."""
        options = self.answers if self.is_choice else ()
        return "\n".join(f"- **{self.shown(option)}.** {option.text}" for option in options)


@dataclass(frozen=True)
class Variant:
    """Texts are Markdown. `data` is a head and rows of text, or empty if students get none."""

    title: str
    story: str
    data: list[list[str]]
    parts: tuple[Part, ...]
    solution: str

    @property
    def marks(self) -> int:
        return sum(part.marks for part in self.parts)

    @property
    def lettered(self) -> list[tuple[str, Part]]:
        return list(zip(ascii_lowercase, self.parts, strict=False))

    @property
    def csv(self) -> str:
        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerows(self.data)
        return text.getvalue()

    @property
    def python(self) -> str:
        """Code that makes the data a DataFrame, given the modules io and pd."""
        text = self.csv.replace("\\", "\\\\").replace('"', '\\"')
        missing = 'na_values="NA", keep_default_na=False'  # "None" may be a treatment
        return f'data = pd.read_csv(io.StringIO("""\\\n{text}"""), {missing})'

    def in_html(self) -> "Variant":
        """The same with HTML for its Markdown. Only the story and solution are in paragraphs."""

        def line(text: str) -> str:
            return as_html(text, inline=True)

        def part_in_html(part: Part) -> Part:
            answers = (replace(x, text=line(x.text), reply=line(x.reply)) for x in part.answers)
            prompt = re.sub(r"(?s)^<p>(.*?)</p>", r"\1", as_html(part.prompt))
            return replace(part, prompt=prompt, answers=tuple(answers))

        parts = tuple(map(part_in_html, self.parts))
        story, solution = as_html(self.story), as_html(self.solution)
        return Variant(line(self.title), story, self.data, parts, solution)

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Variant":
        """A variant from its fields, as JSON keeps them."""
        parts = (
            Part(**{**part, "answers": tuple(Answer(**answer) for answer in part["answers"])})
            for part in stored["parts"]
        )
        return cls(**{**stored, "parts": tuple(parts)})


def read_number(typed: str) -> float | None:
    """Read 0.05, 0,05, 5e-2 or −3. `readNumber` in practice.js follows the same rule."""
    text = re.sub(r"^([+-])\s+", r"\1", re.sub("[−–]", "-", typed.strip().lower()))
    text = text.replace(",", ".")
    return float(text) if _NUMBER.fullmatch(text) and math.isfinite(float(text)) else None


def count_marks(marks: int) -> str:
    return f"{marks} mark{'s' * (marks != 1)}"
