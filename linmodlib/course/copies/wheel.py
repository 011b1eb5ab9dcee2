"""Pack the installed linmodlib as a wheel, for machines that can find it on no index.

Unless it is given one, the wheel holds no course, and so no solution: students may have it.
"""

import hashlib
from base64 import urlsafe_b64encode
from importlib.metadata import distribution
from pathlib import Path

from linmodlib.course.writing import zipped

PACKAGE = Path(__file__).parents[2]
TEMPLATE = PACKAGE / "course" / "template"
IN_WHEEL = "linmodlib/course/template/"

_WHEEL = b"Wheel-Version: 1.0\nGenerator: linmodlib\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def wheel_name() -> str:
    return f"linmodlib-{distribution('linmodlib').version}-py3-none-any.whl"


def wheel_bytes(course: dict[str, bytes] | None = None) -> bytes:
    installed = distribution("linmodlib")
    info = f"linmodlib-{installed.version}.dist-info"
    files = {
        path.relative_to(PACKAGE.parent).as_posix(): path.read_bytes()
        for path in sorted(PACKAGE.rglob("[!.]*"))
        if path.is_file() and TEMPLATE not in path.parents and path.parent.name != "__pycache__"
    }
    files |= {IN_WHEEL + name: content for name, content in (course or {}).items()}
    licences = [f"licenses/{name}" for name in installed.metadata.get_all("License-File", [])]
    for name in ("METADATA", "entry_points.txt", *licences):
        files[f"{info}/{name}"] = (installed.read_text(name) or "").encode()
    files[f"{info}/WHEEL"] = _WHEEL
    rows = [f"{name},sha256={_digest(content)},{len(content)}\n" for name, content in files.items()]
    files[f"{info}/RECORD"] = "".join([*rows, f"{info}/RECORD,,\n"]).encode()
    return zipped(files)


def _digest(content: bytes) -> str:
    return urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
