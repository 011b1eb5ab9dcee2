"""Check that a course's stored outputs are current and that its text quotes them correctly."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from linmodlib.course.check.prose import misquoted, misquoted_from_links
from linmodlib.course.check.rerun import outdated, unchecked
from linmodlib.course.quiz.checking import named_questions, question_fault
from linmodlib.course.run.execute import execute
from linmodlib.course.source.cells import describe, read_notebook
from linmodlib.course.source.markup import has_code
from linmodlib.course.source.numbering import out_of_step
from linmodlib.course.source.pages import named_pages
from linmodlib.course.source.project import CourseError, Progress


@dataclass(frozen=True)
class Problem:
    """One fault, in a form that prints as a message."""

    chapter: str
    place: str
    message: str

    def __str__(self) -> str:
        return f"{', '.join(filter(None, [self.chapter, self.place]))}: {self.message}"


@dataclass(frozen=True)
class Report:
    """The pages that were checked, and what is wrong with them."""

    chapters: list[Path]
    problems: list[Problem]


def check(path: Path, progress: Progress = lambda message: None) -> Report:
    """Check a page, a question, a folder of questions or a whole course. No file is changed."""
    questions = named_questions(path)
    pages = {} if questions and not (path / "_toc.yml").is_file() else named_pages(path)
    problems = []
    for question in questions:
        progress(f"Checking {question}")
        if fault := question_fault(question):
            problems.append(Problem(str(fault.path), fault.place, fault.cause))
    for name, page in pages.items():
        progress(f"Checking {name}")
        problems += [Problem(name, place, message) for place, message in _faults(page)]
    return Report(list(pages.values()), problems)


def _faults(page: Path) -> Iterator[tuple[str, str]]:
    notebook = read_notebook(page)
    if not has_code(notebook):
        yield from misquoted_from_links(page)
        return
    if page.suffix == ".md":  # it stores no outputs, so there are none to compare
        try:
            execute(notebook, page)
        except CourseError as error:
            yield "", str(error).removeprefix(f"{page.name}, ")
            return
        found = misquoted(notebook)
    else:
        found = unchecked(notebook) or outdated(notebook, page) + misquoted(notebook)
    for index, message in [*found, *out_of_step(notebook)]:
        yield describe(notebook.cells[index], index), message
