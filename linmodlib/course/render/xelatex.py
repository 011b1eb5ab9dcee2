"""Run XeLaTeX, for the book and for printed papers."""

import re
from collections.abc import Callable
from pathlib import Path
from subprocess import DEVNULL, PIPE, STDOUT, run

from linmodlib.course.source.project import CourseError

TYPESET = ("xelatex", "-no-pdf", "-interaction=nonstopmode", "-halt-on-error")  # draws no pictures
WRITE_PDF = ("xdvipdfmx", "-q", "-E", "-z", "6")


def run_tex(step: tuple[str, ...], source: Path, explain: Callable[[str], str]) -> None:
    """Take one step with a .tex file. If it fails, `explain` makes a message of what it printed."""
    done = run([*step, source.stem], cwd=source.parent, stdin=DEVNULL, stdout=PIPE, stderr=STDOUT)
    if done.returncode:
        raise CourseError(explain(done.stdout.decode(errors="replace").replace("\r\n", "\n")))


def missing_characters(log: str) -> str:
    return " ".join(dict.fromkeys(re.findall(r"Missing character: There is no (\S+)", log)))
