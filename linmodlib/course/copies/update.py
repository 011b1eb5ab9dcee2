"""Bring the installed release's corrections and new chapters into an instructor's edited copy."""

import re
from itertools import count
from pathlib import Path
from zipfile import BadZipFile, ZipFile

import nbformat
from packaging.utils import parse_wheel_filename

from linmodlib.course.copies.init import course_source, starter_files
from linmodlib.course.copies.merge import Conflict, merge_notebooks, merge_text
from linmodlib.course.copies.wheel import IN_WHEEL, wheel_name
from linmodlib.course.source.cells import read_notebook
from linmodlib.course.source.escaping import fenced
from linmodlib.course.source.project import CourseError
from linmodlib.course.writing import write_all

CONTENTS = "_toc.yml"
# Half of one version and half of another could break a program or its settings.
_MERGED_DESPITE_CONFLICTS = (".md", ".txt")


def update(folder: Path) -> list[str]:
    """Update a copy, and return the lines of a report."""
    root = folder.resolve()
    ours = starter_files()
    new_wheel = f"binder/{wheel_name()}"
    wheel = _their_wheel(root)
    base = _base(wheel)
    added, changed, conflicts = {}, {}, []
    for name in sorted(ours.keys() - {new_wheel}):
        path = root / name
        if not path.exists():
            if name not in base:  # otherwise the instructor deleted it
                added[name] = ours[name]
            continue
        content, clashes = _merged(path, base.get(name), ours[name])
        if path.suffix != ".ipynb":
            content = content.replace(wheel.name.encode(), wheel_name().encode())
        conflicts += [(name, clash) for clash in clashes]
        if content != path.read_bytes():
            changed[name] = content

    files: dict[Path, bytes | None] = {root / name: x for name, x in (added | changed).items()}
    said = [f"Files added: {len(added)}. Files changed: {len(changed)}."]
    pages = {re.sub(r"\.(md|ipynb)$", "", name) for name in added} & _words(ours[CONTENTS])
    if unlisted := pages - _words(changed.get(CONTENTS) or (root / CONTENTS).read_bytes()):
        said.append("Your _toc.yml is as it was. To use a new page, add its line:")
        said += [f"  - file: {page}" for page in sorted(unlisted)]
    if conflicts:
        reports = (root / f"update-conflicts{f'-{n}' if n > 1 else ''}.md" for n in count(1))
        report = next(path for path in reports if not path.exists())
        files[report] = _report(conflicts).encode()
        names = ", ".join(dict(conflicts))
        said.append(f"We both changed {names}. Your version stays; {report.name} shows ours.")
    if changed:
        said.append("Now run `linmodlib refresh` and `linmodlib check`.")
    # The wheel goes last: while the old one is there, running again finishes the job.
    files[root / new_wheel] = ours[new_wheel]
    files.setdefault(wheel, None)
    write_all(files)
    return said


def _their_wheel(root: Path) -> Path:
    wheels = {parse_wheel_filename(p.name)[1]: p for p in root.glob("binder/linmodlib-*.whl")}
    if not wheels or not (root / CONTENTS).is_file():
        raise CourseError(
            f"{root} is not a course made by `linmodlib init`: it needs {CONTENTS}, and the "
            "wheel in binder/ that tells which release it came from."
        )
    if max(wheels) > (version := parse_wheel_filename(wheel_name())[1]):
        raise CourseError(
            f"This course comes from linmodlib {max(wheels)}, and {version} is installed. "
            "Install the newer release first."
        )
    return wheels[min(wheels)]


def _base(wheel: Path) -> dict[str, bytes]:
    """The course as its release made it. The wheel of 0.1.0 lacks it, so we carry that one."""
    carried = course_source() / "releases" / f"{parse_wheel_filename(wheel.name)[1]}.zip"
    try:
        with ZipFile(carried if carried.is_file() else wheel) as archive:
            names = [name for name in archive.namelist() if name.startswith(IN_WHEEL)]
            base = {name.removeprefix(IN_WHEEL): archive.read(name) for name in names}
    except BadZipFile:
        base = {}
    if CONTENTS not in base:
        raise CourseError(f"{wheel} is not the wheel that `linmodlib init` wrote. Restore that.")
    return base


def _merged(path: Path, base: bytes | None, ours: bytes) -> tuple[bytes, list[Conflict]]:
    yours = path.read_bytes()
    if _text(yours) == _text(ours) or base == ours:
        return yours, []
    if base is None:
        return yours, [Conflict("(a file of your own)", "(a new file of the same name)")]
    if _text(yours) == _text(base):
        return ours, []
    if path.name == CONTENTS:
        return yours, []
    if path.suffix == ".ipynb":
        old, new = (nbformat.reads(_text(content), 4) for content in (base, ours))
        notebook, conflicts = merge_notebooks(old, read_notebook(path), new)
        return f"{nbformat.writes(notebook)}\n".encode(), conflicts
    text, conflicts = merge_text(*map(_text, (base, yours, ours)))
    if conflicts and path.suffix not in _MERGED_DESPITE_CONFLICTS:
        return yours, [Conflict(_text(yours), _text(ours))]
    return text.encode(errors="surrogateescape"), conflicts


def _text(content: bytes) -> str:
    """Git on Windows changes the ends of lines, which is no edit."""
    return content.decode(errors="surrogateescape").replace("\r\n", "\n")


def _words(contents: bytes) -> set[str]:
    return set(re.findall(r"[\w/]+", _text(contents)))


def _report(conflicts: list[tuple[str, Conflict]]) -> str:
    def shown(text: str) -> str:
        readable = text.encode(errors="replace").decode().rstrip()
        return fenced(readable) if readable else "(deleted)"

    entries = [
        f"## {name}\n\nYours, kept:\n\n{shown(clash.yours)}\n\nOurs:\n\n{shown(clash.ours)}\n"
        for name, clash in conflicts
    ]
    opening = "You and the new release both changed these. Take what you want, then delete this."
    return "\n".join([f"# Conflicts\n\n{opening}\n", *entries])
