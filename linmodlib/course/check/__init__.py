"""Check that a course's stored outputs are current and that its text quotes them correctly."""

from pathlib import Path

from linmodlib.course.check.prose import misquoted, misquoted_from_links
from linmodlib.course.check.rerun import outdated, unchecked
from linmodlib.course.quiz.checking import check_question, named_questions
from linmodlib.course.run.execute import execute
from linmodlib.course.source.cells import describe, read_notebook
from linmodlib.course.source.markup import has_code
from linmodlib.course.source.numbering import out_of_step
from linmodlib.course.source.pages import named_pages
from linmodlib.course.source.project import CourseError, Progress
from linmodlib.errors import LinmodError


def check(path: Path, progress: Progress = lambda message: None) -> list[str]:
    """What is wrong with a page, a question, a folder of questions or a whole course.

    No file is changed.
    """
    questions = named_questions(path)
    pages = {} if questions and not (path / "_toc.yml").is_file() else named_pages(path)
    problems = []
    for question in questions:
        progress(f"Checking {question}")
        try:
            check_question(question)
        except LinmodError as error:
            problems.append(str(error))
    for name, page in pages.items():
        progress(f"Checking {name}")
        problems += _problems(name, page)
    return problems


def _problems(name: str, page: Path) -> list[str]:
    notebook = read_notebook(page)
    if not has_code(notebook):
        return [f"{name}, {place}: {fault}" for place, fault in misquoted_from_links(page)]
    if page.suffix == ".md":  # it stores no outputs, so there are none to compare
        try:
            execute(notebook, page)
        except CourseError as error:
            return [f"{name}: {str(error).removeprefix(f'{page.name}, ')}"]
        found = misquoted(notebook)
    else:
        found = unchecked(notebook) or outdated(notebook, page) + misquoted(notebook)
    found += out_of_step(notebook)
    return [f"{name}, {describe(notebook.cells[at], at)}: {fault}" for at, fault in found]
