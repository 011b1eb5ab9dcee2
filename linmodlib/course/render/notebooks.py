"""A folder to hand out: the notebooks, their data, and the library that they import."""

from functools import cache
from pathlib import Path
from urllib.parse import quote

from nbformat import NotebookNode

from linmodlib.course import ASSETS
from linmodlib.course.copies.wheel import wheel_bytes, wheel_name
from linmodlib.course.edition import Edition
from linmodlib.course.render.job import Job
from linmodlib.course.render.worksheet import as_worksheet
from linmodlib.course.source.escaping import markdown_text
from linmodlib.course.source.files import outside_files
from linmodlib.course.source.links import Links
from linmodlib.course.source.markup import directive_names, has_code, page_bytes, page_title
from linmodlib.course.source.project import KERNEL, CourseError, folded
from linmodlib.course.writing import write_all, zipped
from linmodlib.errors import listing

# For Binder, whose own choice of Python is too old. It makes the script executable itself.
_BINDER = {
    "runtime.txt": b"python-3.11\n",
    "postBuild": b"#!/bin/sh\nlinmodlib lab --make-default\n",
}
_library = cache(wheel_bytes)  # each chapter's archive has it


def write(job: Job) -> Path:
    check(job)
    files = _contents(job.edition)
    for name in files:
        if name.endswith(".ipynb"):
            job.progress(f"  writing {name}")
    write_all({job.output / name: content for name, content in files.items()})
    return job.output


def write_zip(edition: Edition, archive: Path) -> None:
    """The hand-out as an archive that unpacks into one folder."""
    files = {f"{archive.stem}/{name}": content for name, content in _contents(edition).items()}
    write_all({archive: zipped(files)})


def handed_out(edition: Edition) -> list[Path]:
    """Pages that only Sphinx can fill in, such as the API reference, stay on the site."""
    return [path for path, page in edition.pages.items() if not _needs_sphinx(path, page)]


def check(job: Job) -> None:
    """Stop, or warn, where a notebook would not run for those who get it."""
    edition, course = job.edition, job.edition.course
    paths, warnings = handed_out(edition), []
    for path in paths:
        name, needs = course.name(path), edition.needs[path]
        if outside := outside_files(edition.pages[path], path.parent, course.root):
            raise CourseError(
                f"{name} reads {listing(sorted(outside))}, which students would not "
                "have. Move the data into the course's folder, and use a relative path."
            )
        for pattern, files in sorted(needs.undecided.items()):
            fitting = listing(sorted(map(course.name, files)))
            doubt = (
                f"{name} names {pattern}, which may be {fitting}.\n"
                "In _config.yml, under `linmodlib:`, list the files that it needs as "
                "`hand_out: [...]`, or those that it does not as `keep_back: [...]`."
            )
            if not edition.access.teacher:
                raise CourseError(doubt)
            warnings.append(f"WARNING: {doubt} None of them is handed out.")
        if needs.undefined:
            warnings.append(
                f"{name}: WARNING: only a solution or hidden code defines "
                f"{listing(sorted(needs.undefined))}, so the notebook will not run. To hand out "
                "hidden code, tag it `not-solution`."
            )
    first: dict[str, Path] = {}
    for path, content in sorted(edition.files.items()):
        twin = first.setdefault(folded(path), path)
        if edition.files[twin] != content:
            both = f"{course.name(twin)} and {course.name(path)}"
            warnings.append(f"WARNING: Windows and macOS would take {both} for one file.")
    job.warn(*warnings)
    if left := [course.name(path) for path in edition.pages if path not in paths]:
        job.progress(f"Only the site and the PDF can show {listing(left)}.")


def _contents(edition: Edition) -> dict[str, bytes]:
    course = edition.course
    names = {path: path.with_suffix(".ipynb") for path in handed_out(edition)}
    files = {course.name(path): content for path, content in sorted(edition.files.items())}
    contents = []
    for path, name in names.items():
        page = Links(path, course.root, names).followed(edition.pages[path], plain=True)
        page.cells = as_worksheet(page.cells)
        page.metadata.pop("jupytext", None)  # or an editor would look for the Markdown twin
        page.metadata.setdefault("kernelspec", KERNEL)
        files[course.name(name)] = page_bytes(page, ".ipynb")
        title = page_title(page) or markdown_text(path.stem)
        contents.append(f"1. [{title}]({quote(course.name(name))})")
    readme = (ASSETS / "handout.md").read_text("utf-8")
    readme = readme.format(title=markdown_text(course.title), contents="\n".join(contents))
    return files | {
        wheel_name(): _library(),
        "requirements.txt": f"./{wheel_name()}[lab]\n".encode(),
        **_BINDER,
        "README.md": readme.encode(),
    }


def _needs_sphinx(path: Path, page: NotebookNode) -> bool:
    filled_in = directive_names(page) & {"eval-rst", "bibliography", "autosummary"}
    return path.suffix == ".rst" or (bool(filled_in) and not has_code(page))
