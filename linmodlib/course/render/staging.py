"""Run Jupyter Book on a copy of the course that holds one edition and nothing else."""

import io
import os
import re
from contextlib import redirect_stderr, redirect_stdout
from copy import deepcopy
from hashlib import sha256
from pathlib import Path
from typing import Any

import yaml
from jupyter_book.sphinx import build_sphinx
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell, new_notebook

from linmodlib.course.edition import Edition, Pages
from linmodlib.course.render.job import Job
from linmodlib.course.render.rebuilding import OtherPagesAffected, clear_unless_reusable
from linmodlib.course.source.cells import edit_prose
from linmodlib.course.source.links import address_of
from linmodlib.course.source.markdown import SYNTAX, SYNTAX_OF_JUPYTERLAB, find, rewrite
from linmodlib.course.source.markup import directive_names, needs_cells, page_bytes
from linmodlib.course.source.project import PAGE_SUFFIXES, CourseError, Progress, map_pages

Settings = dict[str, Any]

_BOOK = "linmodlib.course.sphinx"
_COLOUR = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
_STEP = re.compile(r"(reading|writing) (?:sources|output)\.\.\. (\[ *\d+%\] .+)")


def staged_settings(edition: Edition, extensions: list[str], **for_sphinx: object) -> Settings:
    """The course's `_config.yml`, adjusted for a copy whose notebooks have all been run."""
    course = edition.course
    config = {key: value for key, value in deepcopy(course.config).items() if value is not None}
    config.update(title=course.title, author=course.author, only_build_toc_files=True)
    config.pop("linmodlib", None)  # it tells of releases to come
    _section(config, "execute")["execute_notebooks"] = "off"
    parse = _section(config, "parse")
    syntax = parse.get("myst_enable_extensions") or [*SYNTAX, *SYNTAX_OF_JUPYTERLAB]
    parse["myst_enable_extensions"] = syntax

    sphinx = _section(config, "sphinx")
    if _has_exercise_directives(edition):
        extensions = ["sphinx_exercise", *extensions]
    own = sphinx.get("extra_extensions") or []
    own = [own] if isinstance(own, str) else own
    sphinx["extra_extensions"] = [*own, _BOOK, "linmodlib.course.render.rebuilding", *extensions]
    for name, folder in (sphinx.get("local_extensions") or {}).items():
        sphinx["local_extensions"][name] = str(course.root / folder)
    # The buttons all lead to the repository, which has every solution.
    ours = {"linmodlib_checkout": str(course.root), "linmodlib_buttons": False, **for_sphinx}
    sphinx["config"] = {"myst_dmath_double_inline": True, **_section(sphinx, "config"), **ours}
    return config


def _has_exercise_directives(edition: Edition) -> bool:
    included = (text.decode() for path, text in edition.files.items() if path.suffix == ".md")
    pages = [*edition.pages.values(), new_notebook(cells=list(map(new_markdown_cell, included)))]
    names = (name for page in pages for name in directive_names(page))
    return any(name.startswith(("exercise", "solution")) for name in names)


def _section(settings: Settings, name: str) -> Settings:
    """A block of settings, made if it is absent or empty."""
    block = settings[name] = settings.get(name) or {}
    if not isinstance(block, dict):
        raise CourseError(f"_config.yml: `{name}:` takes indented `name: value` lines under it.")
    return block


def run_sphinx(job: Job, builder: str, pages: Pages, config: Settings, toc: Settings) -> Path:
    """Build these pages, redoing only what changed, and return Sphinx's output folder."""
    files = _staged_files(job.edition, pages)
    toc = map_pages(toc, docname)
    settings = {"_config.yml": yaml.safe_dump(config), "_toc.yml": yaml.safe_dump(toc)}
    files |= {Path(name): text.encode() for name, text in settings.items()}
    edition, source, built = job.edition, job.work / "source", job.work / "built"
    others = {**edition.theme_files, **edition.files}
    digests = sorted((path, sha256(content).digest()) for path, content in others.items())
    released = [edition.access.sees_solutions(page) for page in pages]
    inputs = sorted(files), settings, digests, released, job.strict
    voucher = clear_unless_reusable(job.work, inputs)
    for name, content in files.items():
        if not (source / name).exists() or (source / name).read_bytes() != content:
            (source / name).parent.mkdir(parents=True, exist_ok=True)
            (source / name).write_bytes(content)
            # Sphinx would go by the file's time, which a network drive may have wrong.
            (job.work / ".doctrees" / name).with_suffix(".doctree").unlink(missing_ok=True)
    status, problems = _Status(job.progress), io.StringIO()
    with redirect_stdout(status), redirect_stderr(problems):
        result = _build(source, built, builder, job.strict)
    if isinstance(result, OtherPagesAffected):
        job.progress("  other pages may show what changed, so all are built again")
        return run_sphinx(job, builder, pages, config, toc)  # with no voucher, so from nothing
    if isinstance(result, KeyboardInterrupt):
        raise result
    text = _COLOUR.sub("", problems.getvalue()).replace(f"{source}{os.sep}", "")
    if isinstance(result, Exception):
        cause = str(result).replace(f"{source}{os.sep}", "")
        raise CourseError(f"Jupyter Book stopped: {cause}\nCheck _config.yml and that page.")
    job.warn(*_about_sources(text, edition))
    # Sphinx repeats a warning only if it reads the page again.
    if not text.strip() and not _has_other_extensions(config):
        voucher.touch()
    return built


def _has_other_extensions(config: Settings) -> bool:
    """We cannot tell what these read, or what they carry from one page to another.

    sphinx-revealjs is among them, and nothing is lost: it makes Sphinx read every deck anyway.
    """
    sphinx = config["sphinx"]
    known = (_BOOK, "linmodlib.course.render.", "sphinx_exercise")
    unknown = [name for name in sphinx["extra_extensions"] if not name.startswith(known)]
    return bool(unknown or sphinx.get("local_extensions") or "extensions" in sphinx["config"])


def _about_sources(warnings: str, edition: Edition) -> list[str]:
    """Each warning once, naming the author's file and no line of the staged notebook."""
    for name in map(edition.course.name, edition.pages):
        warnings = re.sub(rf"{re.escape(docname(name))}\.ipynb:\d*:", f"{name}:", warnings)
    return list(dict.fromkeys(warnings.strip().splitlines()))


def _build(source: Path, built: Path, builder: str, strict: bool) -> object:
    overrides = {"external_toc_path": "_toc.yml", "latex_individualpages": False}
    try:
        return build_sphinx(
            source,
            built,
            noconfig=True,
            path_config=source / "_config.yml",
            confoverrides={**overrides, "nitpicky": True} if strict else overrides,
            builder=builder,
        )
    except (AttributeError, TypeError, ValueError) as error:  # a setting of the wrong shape
        return error


def _staged_files(edition: Edition, pages: Pages) -> dict[Path, bytes]:
    """Markdown with code or tags becomes a notebook, since only a notebook can hold those."""
    files = {**edition.theme_files, **edition.files}
    for path, page in pages.items():
        page = deepcopy(page)
        for cell in page.cells:
            _inline_attachments(cell)
            edit_prose(cell, _with_html_links_to_pages)
        name = path.with_suffix(".ipynb") if needs_cells(page) else path
        files[name] = page_bytes(page, name.suffix)
    return {path.relative_to(edition.course.root): content for path, content in files.items()}


def _with_html_links_to_pages(text: str) -> str:
    """Sphinx turns a page's name into its address in Markdown's links, but not in `<a href>`."""
    changes = []
    for part in find(text, "address"):
        name, mark, anchor = text[part.start : part.end].partition("#")
        if part.name == "a" and address_of(name).endswith(PAGE_SUFFIXES):
            changes.append(((part.start, part.end), f"{docname(name)}.html{mark}{anchor}"))
    return rewrite(text, changes)


def _inline_attachments(cell: NotebookNode) -> None:
    """Jupyter Book cannot find a picture that was pasted into a cell."""
    for name, bundle in cell.pop("attachments", {}).items():
        for kind, data in bundle.items():
            for spelling in (name, name.replace(" ", "%20")):
                address = f"data:{kind};base64,{''.join(data.split())}"
                cell.source = cell.source.replace(f"attachment:{spelling}", address)


def docname(entry: str) -> str:
    """Sphinx's name for the page on a line of `_toc.yml`."""
    return re.sub(r"\.(ipynb|md|rst)$", "", Path(os.path.normpath(entry)).as_posix())


class _Status(io.StringIO):
    """Passes on the lines of Sphinx's chatter that show how far it has got."""

    def __init__(self, progress: Progress) -> None:
        super().__init__()
        self.progress = progress
        self.line = ""

    def write(self, text: str) -> int:
        *finished, self.line = re.split(r"[\r\n]", self.line + text)
        for line in finished:
            if step := _STEP.search(_COLOUR.sub("", line)):
                self.progress(f"  {step[1]} {step[2].strip()}")
        return len(text)
