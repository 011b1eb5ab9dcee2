"""What a cell's outputs say, without the marks that differ at every run and are no result."""

import re

from nbformat import NotebookNode

_Rule = tuple[str, str]

_ANYWHERE: list[_Rule] = [
    (r"(?<= at 0x)[0-9a-fA-F]{6,}", "..."),  # an object's place in memory
    # statsmodels dates its summaries, in text, HTML and LaTeX.
    (r"(\bDate:\D{1,60}?)[A-Z][a-z]{2}, \d\d [A-Z][a-z]{2} \d{4}", r"\1..."),
    (r"(\bTime:\D{1,60}?)\d\d:\d\d:\d\d", r"\1..."),
]
_IN_HTML: list[_Rule] = [
    (r"(?<=[#\"']T_)[0-9a-f]{5}(?![0-9a-f])", "..."),  # the id of a pandas Styler
    (r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b", "..."),
]
# A warning's file is the kernel's own, or a package's on this machine. Its words must stay.
_IN_WARNINGS: list[_Rule] = [(r"^\S.*?:\d+: (?=\w+: )", "")]
_IN_TIMED_CELLS: list[_Rule] = [
    (r"(CPU times|Wall time): .*", r"\1"),
    (r"[\d.e+]+ ?[nµμum]?(?:s|min(?: \d+s)?) (?:±|\+-) .* per loop \(mean .*", "per loop"),
    (r"^The slowest run took .*\n", ""),
]
_TIMED = re.compile(r"%time(it)?\b")
# Pictures differ from machine to machine, and scripts and widgets get new ids each time.
_NOT_COMPARED = (
    "image/",
    "application/pdf",
    "application/javascript",
    "application/vnd.jupyter.widget-view",
)


def lasting(outputs: list[NotebookNode], code: str) -> dict[str, list[str]]:
    """The lines of a cell's outputs, by the kind of output."""
    lines: dict[str, list[str]] = {}
    for output in outputs:
        if output["output_type"] == "stream":
            shown = {output["name"]: output["text"]}
        else:
            shown = output.get("data") or {
                "error": f"{output.get('ename')}: {output.get('evalue')}"
            }
        for kind, content in shown.items():
            if not kind.startswith(_NOT_COMPARED):
                text = steady(str(content), kind, timed=bool(_TIMED.search(code)))
                lines.setdefault(kind, []).extend(text.split("\n"))
    return lines


def steady(text: str, kind: str, timed: bool = False) -> str:
    """One output's text; its `kind` is a media type or the name of a stream."""
    own = {"text/html": _IN_HTML, "stderr": _IN_WARNINGS}.get(kind, [])
    timings = _IN_TIMED_CELLS if timed and kind == "stdout" else []
    for pattern, replacement in [*_ANYWHERE, *own, *timings]:
        text = re.sub(pattern, replacement, text, flags=re.MULTILINE)
    return text
