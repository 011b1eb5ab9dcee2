"""Write an editable copy of the course that can be built, run on Binder and published."""

import os
import re
from pathlib import Path

from linmodlib.course import ASSETS
from linmodlib.course.copies.wheel import PACKAGE, TEMPLATE, wheel_bytes, wheel_name
from linmodlib.course.source.files import course_files
from linmodlib.course.source.project import CourseError
from linmodlib.course.writing import write_all
from linmodlib.errors import listing

_COPIED = ("_config.yml", "_toc.yml", "requirements.txt", "LICENSE", "LICENSE-TEXT")
_COPIED_FOLDERS = ("book", "lectures", "binder")
_RELEASE = re.compile(rb"^(  release_solutions:) true\b", re.MULTILINE)
_WRITTEN = {
    "README.md": "README.md",
    ".gitignore": "gitignore",
    ".github/workflows/publish.yml": "publish.yml",
    "binder/requirements.txt": "binder-requirements.txt",
}


def init(folder: Path) -> Path:
    """Copy the course into a folder, which may exist but must have none of the course's files."""
    root = folder.resolve()
    files = starter_files()
    if taken := [name for name in files if os.path.lexists(root / name)]:
        raise CourseError(
            f"{root} already has {listing(taken, 3)}, and init never overwrites. "
            "Name a new folder, or move those files away."
        )
    write_all({root / name: content for name, content in files.items()})
    return root


def course_source() -> Path:
    """The folder that holds the installed release's course."""
    source = TEMPLATE if TEMPLATE.is_dir() else PACKAGE.parent  # the latter in a checkout
    if not (source / "_toc.yml").is_file():
        raise CourseError(
            "This copy of linmodlib came with a hand-out, and does not carry the "
            "course. Install linmodlib from its own repository or wheel."
        )
    return source


def starter_files() -> dict[str, bytes]:
    """Every file of a new copy. Its wheel holds the others, as the base for a later update."""
    source = course_source()
    paths = [source / name for name in _COPIED]
    paths += [path for name in _COPIED_FOLDERS for path in course_files(source / name)]
    files = {
        path.relative_to(source).as_posix(): path.read_bytes()
        for path in paths
        if path.name != "ruff.toml"
    }
    files["_config.yml"] = _RELEASE.sub(rb"\1", files["_config.yml"])  # a copy releases nothing
    wheel = f"binder/{wheel_name()}"
    for name, asset in _WRITTEN.items():
        text = (ASSETS / "starter" / asset).read_text("utf-8")
        files[name] = text.replace("@WHEEL@", f"./{wheel}").encode()
    return files | {wheel: wheel_bytes(files)}
