"""Working files that make a rebuild quick.

They hold solutions, so they live in the user's cache folder, where nothing is published from.
"""

import hashlib
import os
import shutil
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from filelock import FileLock, Timeout
from platformdirs import user_cache_path

import linmodlib
from linmodlib.course.source.project import Progress

_KEPT_SECONDS = 30 * 24 * 3600


@contextmanager
def workspace(root: Path, progress: Progress) -> Iterator[Path]:
    """The cache folder of one course, for one build at a time."""
    home = Path(os.environ.get("LINMODLIB_CACHE") or user_cache_path()).resolve() / "linmodlib"
    folder = home / f"course-{fingerprint(root)}"
    folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    os.utime(folder)
    for other in home.glob("course-" + "?" * 16):
        if time.time() - other.stat().st_mtime > _KEPT_SECONDS:
            shutil.rmtree(other, ignore_errors=True)
    lock = FileLock(folder / "lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        progress("Waiting for another build of this course")
        lock.acquire()
    try:
        yield folder
    finally:
        lock.release()


def fingerprint(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]


def file_states(paths: Iterable[Path]) -> list[tuple[Path, int, int]]:
    """Something that changes whenever one of these files does."""
    return [(path, path.stat().st_size, path.stat().st_mtime_ns) for path in sorted(paths)]


@cache
def library_state() -> str:
    """Something that changes whenever linmodlib is edited or installed again."""
    files = Path(linmodlib.__file__).parent.rglob("*.*")
    return fingerprint(
        file_states(p for p in files if p.is_file() and p.parent.name != "__pycache__")
    )
