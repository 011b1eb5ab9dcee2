"""Write files whole or not at all, and pack them in archives."""

import io
import os
import shutil
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo


def zipped(files: Mapping[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with ZipFile(packed, "w") as archive:
        for name, content in files.items():
            entry = ZipInfo(name)  # dated 1980, so that equal contents give equal archives
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, content, ZIP_DEFLATED)
    return packed.getvalue()


def write_all(files: Mapping[Path, bytes | None]) -> None:
    """Write these files in order. `None` deletes one. An error or interruption changes none."""
    with ExitStack() as undo:
        with ExitStack() as scratches, ExitStack() as swaps:
            drafts = {}
            for name, content in files.items():
                path = name.resolve()
                _make_folder(path.parent, undo)
                scratch = TemporaryDirectory(prefix=".linmodlib-", dir=path.parent)
                drafts[path] = Path(scratches.enter_context(scratch), "draft")
                _prepare(drafts[path], content, path)
            for path, draft in drafts.items():
                swaps.callback(_swap, draft.with_suffix(".old"), path)
                _swap(draft, path)
            swaps.pop_all()
        undo.pop_all()


def _prepare(draft: Path, content: bytes | None, path: Path) -> None:
    """Write the new file, with the permissions of the old one, and a copy of that beside it."""
    if content is not None:
        draft.write_bytes(content)
        if path.exists():
            shutil.copymode(path, draft)
        elif content.startswith(b"#!"):
            draft.chmod(0o755)
    if path.exists():
        shutil.copy2(path, draft.with_suffix(".old"))


def _swap(new: Path, path: Path) -> None:
    os.replace(new, path) if new.exists() else path.unlink(missing_ok=True)


def _make_folder(folder: Path, undo: ExitStack) -> None:
    for missing in reversed([path for path in (folder, *folder.parents) if not path.exists()]):
        undo.callback(_remove_folder, missing)
        missing.mkdir()


def _remove_folder(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
