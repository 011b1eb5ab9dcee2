"""The course's secret, and folders that stay out of git and out of every edition."""

import hmac
import json
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from linmodlib.course.render.output import Destination, Label
from linmodlib.course.source.project import RECORD, CourseError, Progress
from linmodlib.course.writing import write_all

SECRET = ".secret"  # hidden, so that no build ever copies it
_SHORTEST_SECRET = 32


def read_secret(root: Path, key: Path, progress: Progress) -> str:
    """The secret with which a key was made, or else the course's, which is made if need be."""
    path = key / SECRET if (key / SECRET).exists() else root / ".linmodlib" / SECRET
    if not path.exists():
        path.parent.mkdir(exist_ok=True, mode=0o700)
        _ignore_all(path.parent)
        with path.open("x") as file:
            file.write(secrets.token_hex(_SHORTEST_SECRET) + "\n")
        progress(f"Made the course's secret, {path}. Git ignores it: keep a private copy.")
    secret = path.read_text("utf-8-sig", "replace").strip()
    if len(secret) < _SHORTEST_SECRET:
        raise CourseError(f"{path} is damaged. Restore it, or delete it to draw new papers.")
    return secret


def seed(secret: str, *names: str) -> int:
    """A seed that nobody can work out, or learn anything else from, without the secret."""
    return int.from_bytes(hmac.digest(secret.encode(), json.dumps(names).encode(), "sha256"))


def _ignore_all(folder: Path) -> None:
    (folder / ".gitignore").write_text("*\n")


def refuse_public(path: Path) -> None:
    for folder in (path.resolve(), *path.resolve().parents):
        if (folder / RECORD).is_file() or (folder / ".buildinfo").is_file():
            raise CourseError(
                f"{folder} was built to be handed out or replaced, so keys and marks cannot go "
                "in it. Give --output another place."
            )


@contextmanager
def private_folder(folder: Path, root: Path, holds: str) -> Iterator[Path]:
    """A folder to fill, which replaces an earlier one whole, and only if nobody has changed it."""
    destination = Destination(folder.resolve(), root, Label(holds, solutions=True, released=[]))
    destination.check()
    with destination.replacing(lambda message: None) as draft:
        _ignore_all(draft)
        yield draft


def write_private(path: Path, content: bytes) -> None:
    """Write a file whole, and name it in the .gitignore beside it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    ignored = path.with_name(".gitignore")
    line = "/" + "".join(f"\\{x}" if x in "\\*?[ " else x for x in path.name)
    if not ignored.exists() or line.encode() not in ignored.read_bytes().splitlines():
        with ignored.open("a", encoding="utf-8") as file:
            file.write(f"\n{line}\n")
    write_all({path: content})
