"""Put a finished build in its place, whole or not at all, and never over anyone's files.

Each build leaves a record of what it wrote. A folder is replaced only if all it holds is on record.
"""

import hashlib
import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from linmodlib.course.source.project import RECORD, CourseError, Progress
from linmodlib.errors import listing

_DISPOSABLE = (RECORD, ".DS_Store", "Thumbs.db")


@dataclass(frozen=True)
class Label:
    """What a folder holds: a format, of the teacher's edition or with some chapters released."""

    format: str
    solutions: bool
    released: list[str]

    def is_fuller_than(self, other: "Label") -> bool:
        return not other.solutions and (self.solutions or not {*self.released} <= {*other.released})


@dataclass(frozen=True)
class Destination:
    """An output folder, and what is to go in it. `insisted` is --with-solutions."""

    folder: Path
    root: Path
    label: Label
    insisted: bool = False

    def check(self) -> None:
        """Refuse a place where building would lose files or publish solutions."""
        output, remedy = self.folder, "Give --output a new or empty folder."
        if self.root.is_relative_to(output):
            raise CourseError(f"{output} holds the course's own sources. {remedy}")
        if Path.cwd().is_relative_to(output):
            raise CourseError(f"A build replaces {output}, and you are in it. Run it from outside.")
        if output.exists() and not output.is_dir():
            raise CourseError(f"{output} is a file. {remedy}")
        self._check_audience()
        from_jupyter_book = (output / ".buildinfo").exists() and not _record(output)
        if from_jupyter_book and output == self.root / "_build" / "html":
            return
        if foreign := [path.relative_to(output).as_posix() for path in _foreign_files(output, {})]:
            raise CourseError(
                f"A build replaces its whole folder, but {output} has files that were added or "
                f"changed by something else: {listing(foreign, 3)}. Move them away. Or: {remedy}"
            )

    def _check_audience(self) -> None:
        for folder in (self.folder, *self.folder.parents):
            if not self.label.solutions or _record(folder).get("solutions") is not False:
                continue
            if folder != self.folder:
                raise CourseError(
                    f"{folder} is an edition without solutions, and this build would put them in "
                    "it. Add --no-solutions, or give --output another folder."
                )
            if not self.insisted:
                raise CourseError(
                    f"{folder} holds the students' edition, and this build would put every "
                    "solution in it. Add --no-solutions; or, if you mean it, --with-solutions."
                )

    @contextmanager
    def replacing(self, progress: Progress) -> Iterator[Path]:
        """Give a folder to fill, which takes the output's place if the block ends well."""
        output = self.folder
        scratch = output.with_name(f".{output.name}.linmodlib-swap")
        new, old = scratch / "new", scratch / "old"
        _clear_scratch(scratch, output)  # a build that was killed may have left one
        try:
            new.mkdir(parents=True)
            yield new
            paths = filter(Path.is_file, sorted(new.rglob("*")))
            files = {path.relative_to(new).as_posix(): _digest(path) for path in paths}
            (new / RECORD).write_text(json.dumps({**asdict(self.label), "files": files}, indent=0))
            self.check()  # again, as a build takes a while
            self._carry_over(new, progress)
            if output.exists():
                output.rename(old)
            new.rename(output)
        finally:
            _clear_scratch(scratch, output)

    def _carry_over(self, new: Path, progress: Progress) -> None:
        """Keep what other builds wrote inside the folder, or say why not."""
        if (last := _label(self.folder).format) and last != self.label.format:
            progress(f"Replacing the {last} in {self.folder}")
        for record in sorted(self.folder.glob(f"*/**/{RECORD}"), key=lambda path: len(path.parts)):
            inner, label = record.parent, _label(record.parent)
            place = new / inner.relative_to(self.folder)
            if label.is_fuller_than(self.label):
                progress(f"Removing {inner}: it has solutions that this edition keeps back")
            elif place.exists():
                progress(f"Replacing {inner}, which was built on its own")
            else:
                progress(f"Keeping {inner}, as it was last built")
                shutil.copytree(inner, place, ignore=_other_builds)

    @contextmanager
    def warning_of_solutions(self) -> Iterator[None]:
        """A students' build that fails leaves the last output, which may have more in it."""
        try:
            yield
        except CourseError as error:
            if not _label(self.folder).is_fuller_than(self.label):
                raise
            raise CourseError(
                f"{error}\nTake care: {self.folder} still has the solutions."
            ) from error


def _label(folder: Path) -> Label:
    record = _record(folder)
    return Label(
        record.get("format", ""), bool(record.get("solutions")), record.get("released", [])
    )


def _other_builds(folder: str, names: list[str]) -> list[str]:
    return [name for name in names if _record(Path(folder, name))]


def _clear_scratch(scratch: Path, output: Path) -> None:
    if (scratch / "old").exists() and (scratch / "new").exists() and not output.exists():
        (scratch / "old").rename(output)
    shutil.rmtree(scratch, ignore_errors=True)


def _foreign_files(folder: Path, known: dict[Path, str]) -> Iterator[Path]:
    """`known` gathers the digest of each file on record, and "" for the folders that hold them."""
    if not folder.exists():
        return
    recorded = {folder / name: x for name, x in _record(folder).get("files", {}).items()}
    for holder in {file.parent for file in recorded}:
        known |= dict.fromkeys([holder, *holder.parents], "")
    known |= recorded
    for path in sorted(folder.iterdir()):
        if path.is_symlink():
            yield path
        elif path.is_dir():
            if path in known or any(path.rglob(RECORD)):
                yield from _foreign_files(path, known)
            else:
                yield path
        elif path.name not in _DISPOSABLE and (path not in known or known[path] != _digest(path)):
            yield path


def _record(folder: Path) -> dict[str, Any]:
    try:
        return dict(json.loads((folder / RECORD).read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
