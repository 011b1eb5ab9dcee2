"""Run nbval on one notebook, out of reach of any pytest settings, which could relax it."""

import io
import os
from contextlib import chdir, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from unittest.mock import patch

import pytest
from nbformat import NotebookNode
from nbval.kernel import RunningKernel
from nbval.plugin import coalesce_streams

from linmodlib.course.run.execute import cell_seconds, kernel_environment, kernel_name
from linmodlib.course.source.project import CourseError

_NO_LIMIT = 1_000_000  # seconds; nbval needs a number
_OUTPUTS = ("stream", "display_data", "execute_result", "error")


@dataclass(frozen=True)
class Failure:
    """The error of a cell, if it raised one, and its stored and fresh outputs."""

    error: str
    old: list[NotebookNode]
    new: list[NotebookNode]


def failures(notebook: NotebookNode, page: Path) -> dict[int, Failure]:
    """The cells that nbval fails, by their places among the code cells."""
    arguments = [
        *("-c", os.devnull, "--assert=plain", "--continue-on-collection-errors"),
        *("--rootdir", ".", "--confcutdir", "."),  # or pytest lists the folders above
        *("--noconftest", "-q", "--tb=line"),
        *("-p", "no:cacheprovider", "-p", "no:faulthandler", "-p", "no:unraisableexception"),
        *("-p", "nbval.plugin", "--nbval", f"--nbval-kernel-name={kernel_name(notebook)}"),
        f"--nbval-cell-timeout={cell_seconds(notebook, page) or _NO_LIMIT}",
        ".",  # not the page, since pytest reads [ and :: in a name as syntax
    ]
    environment = kernel_environment() | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    plugin, said = _Plugin(page.name), io.StringIO()
    with (
        chdir(page.parent),
        patch.dict(os.environ, environment, clear=True),
        patch.object(RunningKernel, "execute_cell_input", _execute),
        redirect_stdout(said),
        redirect_stderr(said),
    ):
        status = pytest.main(arguments, [plugin])
    if status == pytest.ExitCode.INTERRUPTED:
        raise KeyboardInterrupt
    if status and not plugin.failures:
        ending = "\n".join(said.getvalue().strip().splitlines()[-3:])
        raise CourseError(f"nbval could not run {page.name}:\n{ending}")
    return plugin.failures


def _execute(kernel: RunningKernel, cell_input: str, allow_stdin: bool | None = None) -> str:
    """As nbval's, but with the history in which IPython looks for a cell's closing semicolon."""
    return str(kernel.kc.execute(cell_input, allow_stdin=allow_stdin, stop_on_error=False))


class _Plugin:
    """Has pytest collect one notebook of its folder, and keeps the failures."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.failures: dict[int, Failure] = {}

    def pytest_ignore_collect(self, collection_path: Path) -> bool:
        return collection_path.name != self.name

    def pytest_runtest_call(self, item: Any) -> None:
        """Let a cell clear what it has shown, as it does in Jupyter. nbval would keep it all."""
        notebook = item.parent
        clearing = False

        def receive(timeout: float | None = None) -> Any:
            nonlocal clearing
            message = notebook.kernel.get_message("iopub", timeout=timeout)
            kind = message["msg_type"]
            if kind == "clear_output" and message["content"].get("wait"):
                clearing = True  # when the next output comes
            elif kind == "clear_output" or (clearing and kind in _OUTPUTS):
                item.test_outputs.clear()
                clearing = False
            return message

        notebook.get_kernel_message = receive

    def pytest_runtest_makereport(self, item: Any, call: pytest.CallInfo[None]) -> None:
        if call.when != "call" or call.excinfo is None:
            return
        outputs = item.test_outputs or []
        error = ""
        if str(call.excinfo.value) != "Cell outputs differ":
            raised = [f"{out.ename}: {out.evalue}" for out in outputs if out.output_type == "error"]
            error = raised[0] if raised and not item.parent.timed_out else str(call.excinfo.value)
            item.session.shouldfail = "the later cells depend on this one"
        self.failures[item.cell_num] = Failure(error, coalesce_streams(item.cell.outputs), outputs)
