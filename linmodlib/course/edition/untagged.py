"""Stop at a cell that may be an answer whose tag was forgotten.

From an exercise to the next exercise or section, nothing is for students unless it is tagged so.
Elsewhere a cell is for students unless it calls itself a solution. An author who forgets the one
tag may well forget the other, so an exercise is also known by its number or its section's name.
"""

import re
from collections.abc import Iterator
from difflib import get_close_matches

from nbformat import NotebookNode

from linmodlib.course.edition.hidden import FOR_STUDENTS
from linmodlib.course.source.cells import describe, is_solution, prose, tags
from linmodlib.course.source.directives import lines_within
from linmodlib.course.source.markdown import Part, parse
from linmodlib.course.source.project import CourseError

_SECTION, _EXERCISE, _DEEPEST = 2, 3, 6  # levels of heading

_WORK = r"(?:exercise|problem|question|task|homework|assignment)"
_NUMBERED = rf"(?:{_WORK} +|ex\.? ?|q)\d+(?:\.\d+)*[a-z]?"
_NUMBERED_HEADING = re.compile(rf"\W*{_NUMBERED}\b", re.IGNORECASE)
_NUMBERED_PARAGRAPH = re.compile(
    rf"(?:\*\*|__|<b>|<strong>){_NUMBERED}\b|[*_]?{_NUMBERED} *(?:[:)(]|\.(?!\d))", re.IGNORECASE
)
_SET_OF_EXERCISES = re.compile(
    rf"[\W\d]*(?:(?:practice|review|tutorial|lab|homework) +)?{_WORK}s?(?: set| sheet)?[\W\d]*",
    re.IGNORECASE,
)
_OF_ANSWERS = re.compile(r"\b(?:answer|solution)s?(?: key| sheet)?[\W\d]*$", re.IGNORECASE)
_SET_OF_ANSWERS = re.compile(
    r"^[\W\d]*(?:\w+ +)?(?:answer|solution)(?:s| key| sheet)[\W\d]*$", re.I
)
_ENDING = r"(?:[*_ ]*(?:[:.(<–—]|$)| +\d| +(?i:(?:to|of|for) (?:exercise|problem|question|\d)))"
_LABEL = (
    r"^ *(?:#+ *|[*_>][*_> ]*|<(?:details|summary|b|strong|h\d)\b.*> *|\.\. )(?i:{word}s?)"
    rf"{_ENDING}|^(?:{{word}}s?|{{WORD}}S?){_ENDING}"
)
_SOLUTION, _ANSWER = (
    re.compile(_LABEL.format(word=word, WORD=word.upper()), re.MULTILINE)
    for word in ("Solution", "Answer")
)
_MARK_OF_ANOTHER_TOOL = re.compile(
    r"(?:#|^=+) *(?:BEGIN SOLUTION|BEGIN HIDDEN TESTS|SOLUTION\b)"  # nbgrader's and Otter's
    r"|^[^\w\n]*tags?\W? *[:=](?:.*[^\w-])?solutions?\b.*$"  # a tag that was read as text
    r"|^#+ +(?i:(?:homework|assignment|exercise|problem|quiz|exam|lab|tutorial)s?(?: set)? *\d*"
    r"\W+(?:solutions?|answers)\W*$)",
    re.MULTILINE,
)


def refuse_untagged(numbered: dict[int, NotebookNode], name: str, answered: set[int]) -> None:
    """Check a page's cells, given by their places in the file.

    `answered` has the places at which the last exercise has had its `{solution}` directive.
    """
    cells = list(numbered.values())
    exercises = lines_within(cells, "exercise")
    marked = [at for at, cell in enumerate(cells) if exercises[at] or "exercise" in tags(cell)]
    stretch = _Stretch()
    for at, (index, cell) in enumerate(numbered.items()):
        if is_solution(cell):
            stretch.meet_solution(cell)
            continue
        near_exercise = stretch.closed or "exercise" in tags(cell)
        near_exercise |= any(_is_numbered(block, cell.source) for _, block in _blocks(cell))
        complete = index in answered or stretch.opened_by == "a solution"
        resumed = complete and name.endswith(".md") and _ends_tagged_prose(cells[: at + 1])
        marks_follow = at <= max(marked, default=-1)
        reason = stretch.objection(cell, exercises[at], resumed, marks_follow)
        if FOR_STUDENTS not in tags(cell) and (reason := reason or _sign(cell, near_exercise)):
            raise CourseError(
                f"{name}, {describe(cell, index)} looks like a solution: {reason}.\n"
                f"Tag it `solution`, or `{FOR_STUDENTS}` if students should see it, "
                "or `exercise` if it is one."
            )


class _Stretch:
    """Follows a page, and knows whether it has reached a place where answers may stand."""

    def __init__(self) -> None:
        self.opened_by = ""
        self.level = 0  # a heading above this one ends the stretch; 0 until one has opened
        self.fenced = True  # its exercise, if it has one, is a directive
        self.solutions_level = 0  # of the heading, if it is in a whole section of solutions

    @property
    def closed(self) -> bool:
        return bool(self.opened_by)

    def meet_solution(self, cell: NotebookNode) -> None:
        if not self.closed:
            self.opened_by, self.fenced = "a solution", True
            self.level = (_opening_level(cell) or _DEEPEST) + 1
        if 0 < _opening_level(cell) <= _SECTION:
            self.solutions_level = _opening_level(cell)

    def objection(
        self, cell: NotebookNode, exercise_lines: set[int], resumed: bool, marks_follow: bool
    ) -> str:
        """Move past a cell, and say why students may not see all of it, if they may not."""
        if "exercise" in tags(cell):
            self._meet_exercise(_opening_level(cell), fenced=False)
            return ""
        tagged = FOR_STUDENTS in tags(cell)
        public = tagged or (resumed and self.fenced)
        for line, block in _blocks(cell):
            level = block.level if block.kind == "heading" else 0
            numbered = _is_numbered(block, cell.source)
            if 0 < level <= self.solutions_level:
                self.solutions_level = 0
            if line in exercise_lines:
                self._meet_exercise(0, fenced=True)
            elif self.solutions_level and not tagged and (numbered or level > _SECTION):
                return "it is in a section of solutions"  # where "Exercise 1" heads its answer
            elif numbered:
                self._meet_exercise(level, fenced=False)
                public = True
            elif level > 1 and not marks_follow and _SET_OF_EXERCISES.fullmatch(block.text):
                self.opened_by, self.level, self.fenced = "an exercise", level + 1, False
                public = True
            elif level and (level <= _SECTION or level < self.level + tagged):
                # Further on, "The least squares solution" is more likely part of the text.
                names_answers = _OF_ANSWERS if self.closed else _SET_OF_ANSWERS
                if self.level and not tagged and names_answers.search(block.text):
                    return f"it has the heading {block.text!r}, below an exercise or a solution"
                self.opened_by, self.solutions_level = "", 0
            elif self.closed and not public:
                return f"it follows {self.opened_by}, in the same section"
        return ""

    def _meet_exercise(self, level: int, fenced: bool) -> None:
        if self.opened_by == "an exercise":  # this may be a part of it, under a lesser heading
            level = min(level or self.level, self.level)
        self.opened_by, self.level, self.fenced = "an exercise", level or _EXERCISE, fenced
        self.solutions_level = 0


def _blocks(cell: NotebookNode) -> Iterator[tuple[int, Part]]:
    """The blocks that show something, by line. Code and its outputs count as one."""
    if cell.cell_type != "markdown" or not cell.source.strip():
        if cell.source.strip() or cell.get("outputs") or "".join(prose(cell)).strip():
            yield 0, Part("code", 0, 0)
        return
    for part in parse(cell.source):
        written = cell.source[part.start : part.end]
        is_anchor = part.kind == "label" or re.fullmatch(r"""<a id=["'][^<>]*></a>""", written)
        if part.depth == 0 and part.kind != "rule" and not is_anchor:
            yield cell.source.count("\n", 0, part.start), part


def _is_numbered(block: Part, source: str) -> bool:
    if block.kind == "heading":
        return bool(_NUMBERED_HEADING.match(block.text))
    return block.kind == "paragraph" and bool(_NUMBERED_PARAGRAPH.match(source, block.start))


def _opening_level(cell: NotebookNode) -> int:
    return next((block.level for _, block in _blocks(cell)), 0)


def _ends_tagged_prose(cells: list[NotebookNode]) -> bool:
    """In a Markdown page, only a deliberate `+++` parts a solution's prose from the next."""
    *_, before, cell = [cells[0], *cells]
    both_prose = before.cell_type == cell.cell_type == "markdown"
    return both_prose and is_solution(before) and not _opening_level(before)


def _sign(cell: NotebookNode, near_exercise: bool) -> str:
    """How an untagged cell calls itself a solution, if it does."""
    for tag in sorted(tags(cell) - {"your-answer"}):
        if get_close_matches(tag, ["solution", "answers", "soln"], cutoff=0.8):
            return f"its tag is {tag!r}"
    misplaced = any("solution" in str(cell.metadata.get(key)) for key in ("tag", "Tags", "class"))
    if misplaced or cell.metadata.get("solution") or cell.metadata.get("solution2"):
        return 'its metadata say so, but not as {"tags": ["solution"]}'
    if cell.metadata.get("nbgrader", {}).get("solution"):
        return "nbgrader marks it as one"
    patterns = [_SOLUTION, _MARK_OF_ANOTHER_TOOL]
    if near_exercise:
        patterns.append(_ANSWER)  # elsewhere the text may well answer its own question
    for pattern in patterns:
        if found := pattern.search("\n".join([cell.source, *prose(cell)])):
            return f"it says {found[0].strip()!r}"
    return ""
