"""The course as a book: Sphinx writes LaTeX, and XeLaTeX sets it."""

import os
import re
import shutil
from copy import deepcopy
from functools import partial
from itertools import pairwise
from pathlib import Path

import matplotlib
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell, new_notebook
from pypdf import PdfReader, PdfWriter

from linmodlib.course import ASSETS
from linmodlib.course.quiz.inclusion import with_printed_practice
from linmodlib.course.render.citations import with_bibliography
from linmodlib.course.render.html_tables import table_as_latex
from linmodlib.course.render.job import Job
from linmodlib.course.render.pictures import printable
from linmodlib.course.render.staging import Settings, docname, run_sphinx, staged_settings
from linmodlib.course.render.xelatex import TYPESET, WRITE_PDF, missing_characters, run_tex
from linmodlib.course.source.cells import tags
from linmodlib.course.source.markup import page_title
from linmodlib.course.source.project import Course, CourseError

_ROOT = "_contents"
_ANSWERS = "_answers"
_MOST_PASSES = 6
_BARE_OBJECT = re.compile(r"(<[\w.]+( object)?( at 0x\w+)?>)?")
_INSTALL = (
    "On Debian or Ubuntu: sudo apt install texlive-xetex texlive-latex-extra "
    "texlive-fonts-recommended fonts-freefont-otf fonts-texgyre fonts-texgyre-math tex-gyre. "
    "Elsewhere, install TeX Live or MacTeX in full."
)


def available() -> bool:
    return bool(shutil.which("xelatex"))


def write(job: Job) -> Path:
    """The whole book; or, of an edition with one page, that chapter under a heading."""
    if not available():
        raise CourseError(f"The PDF needs XeLaTeX, which is not installed. {_INSTALL}")
    course = job.edition.course
    pages = {path: _for_print(page) for path, page in job.edition.pages.items()}
    pages = with_bibliography(pages, list(pages)[-1], course)
    answers = course.root / f"{_ANSWERS}.md"
    pages = with_printed_practice(pages, answers, partial(_mark_answers, course))
    # LaTeX makes chapters of the root page's sections, so the first page moves down a level.
    pages[course.root / f"{_ROOT}.md"] = new_notebook(cells=[new_markdown_cell("# Contents")])
    toc = {"format": "jb-book", "root": _ROOT, "chapters": _chapters(course)}
    if answers in pages:
        toc["chapters"] = [*toc["chapters"], {"file": _ANSWERS}]
    built = run_sphinx(job, "latex", pages, _settings(job), toc)
    _typeset(job, built)
    warning = "-with-solutions" if job.edition.access.teacher else ""  # lest the wrong file be sent
    pdf = job.output / f"{_file_name(course)}{warning}.pdf"
    shutil.copyfile(built / "book.pdf", pdf)
    return pdf


def split(job: Job, book: Path, folder: Path) -> dict[Path, Path]:
    """Cut the book that `write` has just made into one PDF for each page of the course.

    This costs little beside typesetting, and a page keeps the number that it has in the book.
    A section that is a page of its own shares its chapter's file. Practice answers follow.
    """
    course, reader = job.edition.course, PdfReader(book)
    marks = (job.work / "built" / "book.chapters").read_text("ascii").splitlines()
    starts = [(int(number) - 1, name) for number, _, name in (x.partition(" ") for x in marks)]
    sheets: dict[str, list[int]] = {}
    for (start, name), (end, _) in pairwise([*starts, (len(reader.pages), "")]):
        sheets.setdefault(bytes.fromhex(name).decode(), []).extend(range(start, end))
    files, chapters = {}, dict[Path, tuple[str, list[int]]]()
    for path, page in job.edition.pages.items():
        if (name := docname(course.name(path))) in sheets:
            chapters[folder / f"{name}.pdf"] = page_title(page), sheets[name]
        if chapters:
            files[path] = next(reversed(chapters))
            chapters[files[path]][1].extend(sheets.get(f"{_ANSWERS}:{name}", []))
    for file, (title, own) in chapters.items():
        file.parent.mkdir(parents=True, exist_ok=True)
        writer = PdfWriter()
        writer.append(reader, pages=own)
        writer.add_metadata({"/Title": title, "/Author": course.author})
        writer.write(file)
    return files


def _mark_answers(course: Course, page: Path) -> str:
    name = f"{_ANSWERS}:{docname(course.name(page))}"
    return rf"\coursemark{{{name.encode().hex()}}}"


def _settings(job: Job) -> Settings:
    course, is_alone = job.edition.course, len(job.edition.pages) == 1
    captions = {
        docname(part["chapters"][0].get("file", "")): str(part["caption"])
        for part in course.toc.get("parts", [])
        if part.get("caption")
    }
    config = staged_settings(
        job.edition,
        ["linmodlib.course.render.latex"],
        linmodlib_parts=captions,
        linmodlib_excerpt=is_alone,
        linmodlib_preface="" if is_alone else docname(course.name(course.pages[0])),
        linmodlib_edition="With solutions" if job.edition.access.teacher else "",
    )
    # The notes are at the foot of each page.
    config["sphinx"]["config"].setdefault("myst_footnote_transition", False)
    config["latex"] = {
        "latex_engine": "xelatex",
        "use_jupyterbook_latex": False,
        "latex_documents": {"targetname": "book.tex"},
    }
    return config


def _chapters(course: Course) -> list[Settings]:
    toc = course.toc
    if toc.get("format") != "jb-book":
        return [{"file": course.name(page)} for page in course.pages]
    parts = toc.get("parts", [toc])
    return [{"file": toc["root"]}, *(entry for part in parts for entry in part.get("chapters", []))]


def _for_print(page: NotebookNode) -> NotebookNode:
    """Leave out the code that the site folds away, and typeset tables that come as HTML only."""
    page = deepcopy(page)
    for cell in page.cells:
        if "hide-input" in tags(cell):
            cell.metadata.tags = sorted(tags(cell) - {"hide-input"} | {"remove-input"})
        for output in cell.get("outputs", []):
            _choose_form(output.get("data", {}))
    return page


def _choose_form(data: dict[str, str]) -> None:
    """Of an output's HTML, keep a table as LaTeX, and the rest only if no other form says more."""
    html = data.pop("text/html", "")
    if "text/latex" not in data and (table := table_as_latex(html)):
        data["text/latex"] = table
    elif (
        html and set(data) <= {"text/plain"} and _BARE_OBJECT.fullmatch(data.get("text/plain", ""))
    ):
        data.clear()
        data["text/html"] = html


def _file_name(course: Course) -> str:
    chosen = ((course.config.get("latex") or {}).get("latex_documents") or {}).get("targetname")
    name = Path(str(chosen)).stem if chosen else course.title.lower()
    return "-".join(re.findall(r"[^\W_]+", name))[:60].strip("-") or "notes"


def _typeset(job: Job, folder: Path) -> None:
    """Run XeLaTeX until the page numbers settle; only the last pass need draw the pictures."""
    shutil.copyfile(ASSETS / "linmodlib.sty", folder / "linmodlib.sty")
    for font in Path(matplotlib.get_data_path(), "fonts", "ttf").glob("DejaVuSansMono*.ttf"):
        shutil.copyfile(font, folder / font.name)
    _place_logo(job, folder)
    source, explain = folder / "book.tex", partial(_explain, folder=folder)
    try:
        for number in range(1, _MOST_PASSES + 1):
            job.progress(f"  typesetting, pass {number}")
            before = _cross_references(folder)
            run_tex(TYPESET, source, explain)
            if _cross_references(folder) == before:
                break
        job.progress("  writing the PDF")
        run_tex(WRITE_PDF, source, explain)
    except BaseException:
        for path in _notes_between_passes(folder):  # half-written, they would stop the next run
            path.unlink()
        raise
    log = (folder / "book.log").read_text("utf-8", "replace")
    if missing := missing_characters(log):
        job.warn(f"WARNING: the PDF's fonts lack {missing}")


def _place_logo(job: Job, folder: Path) -> None:
    """Leave the course's logo where linmodlib.sty looks for it."""
    course = job.edition.course
    logo = Path(os.path.normpath(course.root / str(course.config.get("logo") or "")))
    if logo not in job.edition.theme_files:
        return
    try:
        picture = printable(logo, job.work, "logo")
    except OSError as error:
        job.warn(f"WARNING: the PDF leaves out the logo {logo.name}: {error}.")
    else:
        shutil.copyfile(picture, folder / f"course-logo{picture.suffix.lower()}")


def _notes_between_passes(folder: Path) -> list[Path]:
    return [
        path for path in sorted(folder.glob("book.*")) if path.suffix in (".aux", ".toc", ".out")
    ]


def _cross_references(folder: Path) -> list[bytes]:
    return [path.read_bytes() for path in _notes_between_passes(folder)]


def _explain(log: str, folder: Path) -> str:
    """TeX's first complaint, with the page that it came from and what to do."""
    error = re.search(r"^! (.+)", log, re.MULTILINE)
    complaint = error[1].strip() if error else log.strip()[-300:]
    if re.search(r"\.(sty|cls|def|fd)' not found|The font .* cannot|not loadable", complaint):
        return f"XeLaTeX lacks a package or font: {complaint}\n{_INSTALL}"
    if picture := re.search(r"Cannot determine size of graphic in (\S+)", complaint):
        return f"XeLaTeX cannot read the picture {picture[1]}. Save it again as PNG or SVG."
    place = ""
    if line := re.search(r"^l\.(\d+) ", log, re.MULTILINE):
        tex = (folder / "book.tex").read_text("utf-8").split("\n")[: int(line[1])]
        pages = re.findall(r"^% page: (.+)", "\n".join(tex), re.MULTILINE)
        context = log[error.end() if error else 0 : line.start()].strip().split("\n")[0]
        near = context if context.startswith("<argument>") else tex[-1]
        if pages:
            place = f" in {pages[-1]}, near {near.removeprefix('<argument>').strip()[-70:]}"
    return (
        f"XeLaTeX stopped{place}\n{complaint}\n"
        f"Correct the maths or LaTeX there. The whole log is {folder / 'book.log'}"
    )
