"""Decide which files go out: those that a page names in full, or the settings list."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from nbformat import NotebookNode

from linmodlib.course.quiz.inclusion import included_files
from linmodlib.course.source.files import FileFinder, fits, read_source
from linmodlib.course.source.links import located
from linmodlib.course.source.markup import page_bytes
from linmodlib.course.source.project import PAGE_SUFFIXES, Course, CourseError
from linmodlib.errors import suggestion

# From a page or module, its path, and the chapter that uses it, to what the reader may see of it.
View = Callable[[NotebookNode, Path, Path], NotebookNode]


@dataclass
class Needs:
    """The files of one chapter."""

    linked: set[Path] = field(default_factory=set)  # by its text
    read: set[Path] = field(default_factory=set)  # by its code
    undecided: dict[str, set[Path]] = field(default_factory=dict)  # by the name that they fit
    undefined: set[str] = field(default_factory=set)  # variables, from code that was taken out

    @property
    def files(self) -> set[Path]:
        return self.linked | self.read


class Selection:
    """Gathers the files of an edition, chapter by chapter."""

    def __init__(self, course: Course, finder: FileFinder, view: View) -> None:
        self.course, self.finder, self.view = course, finder, view
        self.needs: dict[Path, Needs] = {}
        self.contents: dict[Path, bytes] = {}
        # What is listed need not exist, since it may be kept out of git too.
        self._kept_patterns = self._entries("keep_back").values()
        self.kept_back = set(filter(self._is_kept_back, finder.files))
        self._named_anywhere: set[Path] = set()

    def add(self, chapter: Path, whole: NotebookNode, shown: NotebookNode) -> None:
        """Take the files that the shown page names, and those that they name in turn."""
        needs = self.needs[chapter] = Needs()
        readers = [(chapter, whole, shown)]
        while readers:
            path, whole, shown = readers.pop()
            seen = needs.files
            for folder in {chapter.parent, path.parent}:
                before = self._named(whole, folder, path)
                self._named_anywhere.update(map(self.finder.stored, before.files))
                after = self._named(shown, folder, path)
                needs.linked |= after.linked
                needs.read |= after.read
                for name, fitting in self.finder.by_pattern(shown, folder).items():
                    needs.undecided.setdefault(name, set()).update(fitting)
            readers += [
                found for file in needs.files - seen if (found := self._take(file, chapter))
            ]

    @property
    def withheld(self) -> set[Path]:
        """The files that only solutions or hidden code name, or that the settings keep back."""
        return self.kept_back | self._named_anywhere - set(map(self.finder.stored, self.contents))

    def finish(self) -> None:
        """Add the listed files, to the chapters whose names they fit or else to all."""
        in_full = filter(self.finder.has, self._entries("hand_out").values())
        withheld = self.withheld - set(map(self.finder.stored, in_full)) | self.kept_back
        listed = self._handed_out() - withheld
        fit = {path: set().union(*needs.undecided.values()) for path, needs in self.needs.items()}
        for_all = listed.difference(*fit.values())
        named = set(map(self.finder.stored, self.contents))
        for chapter, needs in self.needs.items():
            needs.read |= for_all | fit[chapter] & (listed | named)
            for file in needs.read - self.contents.keys():
                self._take(file, self.course.root)
            needs.undecided = {
                name: left
                for name, fitting in needs.undecided.items()
                if not fitting & listed and (left := fitting - named - withheld)
            }

    def add_questions(self, chapter: Path, shown: NotebookNode) -> None:
        """Take the questions that a page includes as practice, and the files that they name."""
        for file, content in included_files(shown, chapter, self.course.root).items():
            if not self._is_kept_back(file):
                self.needs[chapter].read.add(file)
                self.contents[file] = content

    def _named(self, page: NotebookNode, folder: Path, path: Path) -> Needs:
        def allowed(files: set[Path]) -> set[Path]:
            return {file for file in files if self.finder.stored(file) not in self.kept_back}

        linked = self.finder.in_text(page, folder, is_rst=path.suffix == ".rst")
        return Needs(allowed(linked), allowed(self.finder.in_code(page, folder)))

    def _take(self, file: Path, chapter: Path) -> tuple[Path, NotebookNode, NotebookNode] | None:
        """Keep a file's contents. A page or a module is returned, since it may name others."""
        stored = self.finder.stored(file)
        if stored.suffix not in (*PAGE_SUFFIXES, ".py"):
            self.contents[file] = stored.read_bytes()
            return None
        whole = read_source(stored)
        shown = self.view(whole, stored, chapter)
        content = (
            stored.read_bytes() if stored.suffix == ".py" else page_bytes(shown, stored.suffix)
        )
        # Two chapters may include one file, and the solutions of only one be released.
        self.contents[file] = min(self.contents.get(file, content), content, key=len)
        return file, whole, shown

    def _entries(self, setting: str) -> dict[str, Path]:
        """The files, folders and patterns in a list of the settings."""
        entries, root = self.course.setting(setting) or [], self.course.root
        entries = entries if isinstance(entries, list) else [entries]
        return {entry: located(entry, root, root) for entry in map(str, entries)}

    def _is_kept_back(self, file: Path) -> bool:
        places = (file, *file.parents)
        return any(fits(place, pattern) for pattern in self._kept_patterns for place in places)

    def _handed_out(self) -> set[Path]:
        found: set[Path] = set()
        for entry, path in self._entries("hand_out").items():
            inside = {file for file in self.finder.files if path in file.parents}
            files = inside | self.finder.fitting(path)
            if not files:
                known = map(self.course.name, sorted(self.finder.files))
                raise CourseError(
                    f"_config.yml: hand_out lists {entry!r}, but the course has no such file "
                    f"that may go out. {suggestion(entry, known)}"
                )
            found |= files
        return found
