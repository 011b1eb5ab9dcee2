"""Take out of a students' page what a browser would not show but a download would."""

import json
import re
from urllib.parse import unquote

from nbformat import NotebookNode

from linmodlib.course.quiz.inclusion import only_practises
from linmodlib.course.source.cells import code_cells, edit_prose, page_prose, prose, tags
from linmodlib.course.source.code import variables
from linmodlib.course.source.comments import without_comments
from linmodlib.course.source.markdown import find, rewrite

FOR_STUDENTS = "not-solution"

# Other tools keep tests, marks and answers in metadata, so only what affects the display is kept.
_CELL_METADATA = {"tags", "mystnb", "render", "jupyter", "collapsed", "scrolled", "editable"}
_CELL_METADATA |= {"deletable", "format", "raw_mimetype", "jp-MarkdownHeadingCollapsed"}
_CELL_METADATA |= {"slide_title", "slide_text", "slideshow"}
_PAGE_METADATA = {"kernelspec", "language_info", "jupytext", "file_format", "mystnb", "myst"}
_PAGE_METADATA |= {"title", "author", "authors", "date", "substitutions", "html_meta", "widgets"}
_PAGE_METADATA |= {"orphan", "nosearch", "tocdepth", "html_theme.sidebar_secondary.remove"}
_WIDGETS = "application/vnd.jupyter.widget-state+json"


def drop_hidden(cell: NotebookNode, page: NotebookNode) -> bool:
    """Cut from a cell whatever its page hides, and say whether the cell remains."""
    had_content = bool(cell.source.strip() or cell.get("outputs"))
    edit_prose(cell, without_comments)
    if _hides_source(cell, page):
        cell.source = ""
        if "remove-cell" in tags(cell):
            cell.metadata.pop("slide_text", None)
    if cell.cell_type == "code":
        cell.outputs = [
            out for out in cell.outputs if _glue(out) or not _hides_output(out, cell, page)
        ]
    return bool(prose(cell) or cell.source.strip() or cell.get("outputs") or not had_content)


def drop_hidden_directives(page: NotebookNode) -> None:
    """Cut each exercise or solution that has the option `:hidden:`."""

    def without_hidden(text: str) -> str:
        own = (part for part in find(text, "directive") if part.name in ("exercise", "solution"))
        return rewrite(text, [((p.start, p.end), "") for p in own if "hidden" in p.options])

    for cell in page.cells:
        edit_prose(cell, without_hidden)


def drop_private_metadata(page: NotebookNode) -> None:
    """Keep only the metadata, pasted pictures and widgets that the remaining cells show."""
    for cell in page.cells:
        _keep(cell.metadata, _CELL_METADATA)
        text = unquote("\n".join(prose(cell)))
        pictures = cell.get("attachments", {})
        _keep(pictures, {name for name in pictures if f"attachment:{name}" in text})
    _keep(page.metadata, _PAGE_METADATA)
    text = "\n".join(page_prose(page))
    for holder in (page.metadata, page.metadata.get("myst") or {}):
        values = holder.get("substitutions") or {}
        _keep(values, _mentioned(values, text))
    widgets = page.metadata.pop("widgets", {}).get(_WIDGETS, {})
    state = widgets.get("state", {})
    _keep(state, _mentioned(state, json.dumps([cell.get("outputs") for cell in page.cells])))
    if state:
        page.metadata.widgets = {_WIDGETS: widgets}


def drop_unused_glue(pages: list[NotebookNode]) -> None:
    """`glue` keeps a value for the text to show, and that text may have been a solution."""
    text = "\n".join(text for page in pages for text in page_prose(page))
    for page in pages:
        for cell in page.cells:
            for output in list(filter(_glue, cell.get("outputs", []))):
                hidden = _glue(output).get("mime_prefix") or _hides_output(output, cell, page)
                key = re.escape(str(_glue(output).get("name")))
                if hidden and not re.search(
                    rf"\{{glue[\w:]*\}}[` ]+([^`\n]*::)?{key}(?![\w-])", text
                ):
                    cell.outputs.remove(output)


def _glue(output: NotebookNode) -> dict[str, object]:
    return dict(output.get("metadata", {}).get("scrapbook", {}))


def undefined_names(whole: NotebookNode, shown: NotebookNode) -> set[str]:
    """The variables that the shown code uses, and that only the code taken out defines."""
    everywhere = {name for cell in code_cells(whole) for name in variables(cell.source)[0]}
    parts = [variables(cell.source) for cell in code_cells(shown)]
    defined = {name for names, _ in parts for name in names}
    return {name for _, names in parts for name in names} & everywhere - defined


def _hides_source(cell: NotebookNode, page: NotebookNode) -> bool:
    hides_input = "remove-input" in tags(cell) or _option("remove_code_source", cell, page)
    hidden = "remove-cell" in tags(cell) or (cell.cell_type == "code" and hides_input)
    # The questions are made from the call, so showing them takes its text.
    return hidden and FOR_STUDENTS not in tags(cell) and not only_practises(cell, page)


def _hides_output(output: NotebookNode, cell: NotebookNode, page: NotebookNode) -> bool:
    hiding = {"remove-cell", "remove-output", f"remove-{output.get('name')}"}
    return bool(tags(cell) & hiding) or _option("remove_code_outputs", cell, page)


def _option(name: str, cell: NotebookNode, page: NotebookNode) -> bool:
    """One of MyST-NB's options, which a cell takes from its page."""
    return bool({**page.metadata.get("mystnb", {}), **cell.metadata.get("mystnb", {})}.get(name))


def _mentioned(values: dict[str, object], text: str) -> set[str]:
    """The keys that occur in the text, or in the value of a key that does."""
    found: set[str] = set()
    while new := {key for key in values.keys() - found if str(key) in text}:
        found |= new
        text = " ".join(str(values[key]) for key in new)
    return found


def _keep(mapping: dict[str, object], keys: set[str]) -> None:
    for key in mapping.keys() - keys:
        del mapping[key]
