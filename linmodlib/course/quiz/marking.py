"""`linmodlib mark`: from the key and the hand-ins to a table of marks and pages of feedback."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from itertools import count
from pathlib import Path

from linmodlib.course import ASSETS
from linmodlib.course.quiz.copying import Keys
from linmodlib.course.quiz.handins import HandIn, read_handins
from linmodlib.course.quiz.paper import Key, Paper, read_key
from linmodlib.course.quiz.private import private_folder, refuse_public, write_private
from linmodlib.course.quiz.roster import spreadsheet
from linmodlib.course.quiz.typesetting import html_table
from linmodlib.course.quiz.variant import Answer, Part, count_marks
from linmodlib.course.quiz.widget import style
from linmodlib.errors import LinmodError


@dataclass(frozen=True)
class Response:
    """What was typed for a part, the value read from it, and the foreseen answer that it is."""

    part: Part
    typed: str
    given: float | None
    answer: Answer | None

    @property
    def marks(self) -> int:
        return self.part.marks if self.answer and self.answer.right else 0


@dataclass(frozen=True)
class Script:
    """A student's responses to each question. There are none if nothing readable came in."""

    paper: Paper
    responses: list[dict[str, Response]]
    notes: list[str]

    @property
    def marks(self) -> list[int]:
        return [sum(x.marks for x in question.values()) for question in self.responses]


def mark(key_folder: Path, handed_in: Path, output: Path) -> list[str]:
    """Write the marks, and beside them a folder of feedback. Return the lines of a report."""
    key = read_key(key_folder)
    if output.is_dir():
        raise LinmodError(f"{output} is a folder. Give --output a file's name, such as marks.csv.")
    refuse_public(output)
    handins = read_handins(handed_in, [paper.student for paper in key.papers])
    by_student = defaultdict(list)
    for handin in handins:
        for id in {handin.owner, handin.named}:
            by_student[id].append(handin)
    keys = Keys(key.papers)
    scripts = [_script(paper, by_student[paper.student.id], keys) for paper in key.papers]

    report = [f"{x.paper.student}: {note}" for x in scripts for note in x.notes]
    ids = {paper.student.id for paper in key.papers}
    for stray in (handin for handin in handins if handin.owner not in ids):
        report.append(f"Not marked: {stray.path} {stray.fault or 'names nobody on the roster'}")
    feedback = output.with_name(f"{output.stem}-feedback")
    page = (ASSETS / "quiz/feedback.html").read_text("utf-8")
    page = page.replace("/* style */", style(["question"]))
    page = page.replace("<!-- title -->", escape(key.title))
    with private_folder(feedback, key_folder.resolve(), "feedback") as folder:
        for script in (script for script in scripts if script.responses):
            html = page.replace("<!-- body -->", "\n".join(_feedback(script, key.title)))
            (folder / f"{script.paper.student.file_name}.html").write_text(html, "utf-8", "replace")
        report += _write_marks(spreadsheet(_rows(scripts, key)), output)
    marked = sum(bool(script.responses) for script in scripts)
    report.append(f"Marked {marked} of {len(scripts)}, out of {key.papers[0].marks}: {output}")
    report.append(f"A page of feedback for each is in {feedback}")
    return ["".join(x if x.isprintable() else "?" for x in line) for line in report]


def _script(paper: Paper, handins: list[HandIn], keys: Keys) -> Script:
    chosen, notes = _choose(paper, handins)
    if chosen is None:
        return Script(paper, [], notes)
    responses = [
        {f"{number}{x}": _response(part, chosen, f"{number}{x}") for x, part in variant.lettered}
        for number, variant in enumerate(paper.variants, start=1)
    ]
    every = {label: response for question in responses for label, response in question.items()}
    if not any(response.typed for response in every.values()):
        notes.append(f"blank: {chosen.path} has no answers")
    if unread := [label for label, x in every.items() if x.typed and x.given is None]:
        notes.append(f"unreadable, or never run: {', '.join(unread)}")
    wrong = {
        label: x.given
        for label, x in every.items()
        if x.given is not None and x.answer is None and not x.part.is_choice
    }
    return Script(paper, responses, notes + keys.suspicions(wrong))


def _response(part: Part, handin: HandIn, label: str) -> Response:
    typed = handin.answers.get(label, "")
    given = part.read(typed)
    return Response(part, typed, given, None if given is None else part.judge(given))


def _choose(paper: Paper, handins: list[HandIn]) -> tuple[HandIn | None, list[str]]:
    """The file to mark, and what the instructor should know about this student's files."""
    student = paper.student
    notes = [f"broken: {x.path} {x.fault}" for x in handins if x.fault]
    notes += [f"{x.path} is the notebook of {x.owner}" for x in handins if x.owner != student.id]
    own = [x for x in handins if x.owner == student.id and not x.fault]
    if not own:
        return None, notes or ["missing"]

    def merit(handin: HandIn) -> tuple[object, ...]:
        """Another student's copy of this notebook must not displace its owner's."""
        words = re.findall(r"\w+", student.name.casefold())
        return (
            handin.checksum in (None, paper.checksum),
            handin.named in (None, student.id),
            all(word in handin.path.casefold() for word in words),
            bool(handin.answers),
            handin.saved,
        )

    chosen = max(own, key=merit)
    if others := [handin.path for handin in own if handin is not chosen]:
        notes.append(f"duplicate: marked {chosen.path}, not {', '.join(others)}")
    if chosen.named != student.id:
        notes.append(f"renamed: {chosen.path}")
    if chosen.checksum not in (None, paper.checksum):
        notes.append(f"check the marks: {chosen.path} was set with other data than this key")
    return chosen, notes


def _rows(scripts: list[Script], key: Key) -> Iterator[list[object]]:
    yield ["id", "name", *key.questions, "total", "notes"]
    for script in scripts:
        marks = [*script.marks, sum(script.marks)]
        cells = marks if script.responses else [""] * (len(key.questions) + 1)
        yield [script.paper.student.id, script.paper.student.name, *cells, "; ".join(script.notes)]


def _write_marks(table: bytes, output: Path) -> Iterator[str]:
    """An earlier table may have been corrected by hand, so it is kept."""
    if output.exists() and (earlier := output.read_bytes()) not in (table, b""):
        names = (output.with_stem(f"{output.stem}-earlier-{number}") for number in count(1))
        kept = next(name for name in names if not name.exists())
        write_private(kept, earlier)
        yield f"The earlier {output.name} is now {kept}"
    write_private(output, table)


def _feedback(script: Script, title: str) -> Iterator[str]:
    paper = script.paper
    yield f"<h1>{escape(title)}</h1>"
    yield f"<p>{escape(str(paper.student))}: <b>{sum(script.marks)} of {paper.marks}</b></p>"
    questions = zip(paper.variants, script.responses, script.marks, strict=True)
    for number, (variant, responses, marks) in enumerate(questions, start=1):
        yield f"<h2>{number}. {variant.title} ({marks} of {variant.marks})</h2>{variant.story}"
        if variant.data:
            yield f"<details><summary>Your data</summary>{html_table(variant.data)}</details>"
        for label, response in responses.items():
            kind = "right" if response.marks else "wrong"
            yield f'<div class="part"><b>{label}.</b> {response.part.prompt}'
            yield f'<p class="verdict" data-kind="{kind}">{_verdict(response)}</p></div>'
        yield f"<h3>Worked solution</h3>{variant.solution}"


def _verdict(response: Response) -> str:
    part, answer = response.part, response.answer
    yours = f"You answered <code>{escape(response.typed)}</code>{_words(answer)}"
    if response.marks:
        return f"<b>Right: {count_marks(part.marks)}.</b> {yours}"
    right = f"<br>The answer is {part.shown(part.key)}{_words(part.key)}"
    if not response.typed:
        return f"<b>No answer.</b>{right}"
    if response.given is None:
        wanted = "an option's letter" if part.is_choice else "a number"
        return f"<b>No marks.</b> {yours} That is not {wanted}. Was the cell run?{right}"
    reply = f"<br>{answer.reply}" if answer and answer.reply else ""
    return f"<b>No marks.</b> {yours}{reply}{right}"


def _words(answer: Answer | None) -> str:
    return f": “{answer.text}”" if answer and answer.text else "."
