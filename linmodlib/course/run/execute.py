"""Run a notebook from top to bottom in the Python environment that runs linmodlib."""

import math
import os
from pathlib import Path
from subprocess import DEVNULL

from jupyter_client.kernelspec import NoSuchKernel
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbformat import NotebookNode
from nbval.kernel import CURRENT_ENV_KERNEL_NAME, NbvalKernelspecManager

from linmodlib.course.source.cells import describe, is_python
from linmodlib.course.source.project import CourseError, read_yaml, root_above

CELL_SECONDS = 600


def execute(notebook: NotebookNode, path: Path) -> None:
    """Replace a notebook's outputs with fresh ones, working in the folder of `path`."""
    started: list[str] = []
    client = NotebookClient(
        notebook,
        km=AsyncKernelManager(
            kernel_name=kernel_name(notebook), kernel_spec_manager=NbvalKernelspecManager()
        ),
        timeout=cell_seconds(notebook, path),
        record_timing=False,
        coalesce_streams=True,
        on_cell_execute=lambda cell, cell_index: started.append(describe(cell, cell_index)),
    )
    try:
        _run_cells(client, path.parent)
    except NoSuchKernel as error:
        raise CourseError(
            f"{path.name} needs the kernel {error.name!r}. Install it, or choose Python."
        ) from error
    except (CellExecutionError, CellTimeoutError, DeadKernelError) as error:
        place = ", ".join([path.name, *started[-1:]])
        cause = _cause(error, client.timeout)
        raise CourseError(f"{place}: {cause}\nCorrect the cell and try again.") from error


def cell_seconds(notebook: NotebookNode, path: Path) -> int | None:
    """How long a cell may run, as the notebook or else its course says; None for no limit."""
    root = root_above(path.absolute())
    config = read_yaml(root / "_config.yml") if root and (root / "_config.yml").is_file() else {}
    section = config.get("execute")
    seconds = section.get("timeout", CELL_SECONDS) if isinstance(section, dict) else CELL_SECONDS
    seconds = notebook.metadata.get("mystnb", {}).get("execution_timeout", seconds)
    if seconds is not None and type(seconds) not in (int, float):
        raise CourseError(f"`timeout:` takes a number of seconds, or -1 for none, not {seconds!r}.")
    return math.ceil(seconds) if seconds and seconds > 0 else None


def _run_cells(client: NotebookClient, folder: Path) -> None:
    """As `client.execute`, which takes over Ctrl-C and answers it with a traceback."""
    client.reset_execution_trackers()
    with client.setup_kernel(cleanup_kc=True, cwd=folder, env=kernel_environment(), stderr=DEVNULL):
        assert client.kc
        reply = client.wait_for_reply(client.kc.kernel_info())
        if reply and "language_info" in reply["content"]:
            client.nb.metadata["language_info"] = reply["content"]["language_info"]
        for index, cell in enumerate(client.nb.cells):
            client.execute_cell(cell, index, execution_count=client.code_cells_executed + 1)
        client.set_widgets_metadata()


def kernel_name(notebook: NotebookNode) -> str:
    """This environment's kernel for Python, whatever a notebook's author called theirs."""
    name = CURRENT_ENV_KERNEL_NAME if is_python(notebook) else notebook.metadata.kernelspec["name"]
    return str(name)


def kernel_environment() -> dict[str, str]:
    """The environment without the settings that would change a chapter's outputs."""
    # Matplotlib announces its first survey of the fonts: let that happen here, not in a cell.
    import matplotlib.font_manager  # noqa: F401

    unwanted = ("MPLBACKEND", "PYTEST_")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(unwanted)}
    return kept | {"TQDM_DISABLE": "1"}  # a progress bar would show only on a slow machine


def _cause(error: Exception, seconds: int | None) -> str:
    if isinstance(error, CellExecutionError):
        return f"{error.ename}: {error.evalue}"
    if isinstance(error, CellTimeoutError):
        return f"it ran for more than {seconds} seconds, the `execute: timeout:` of _config.yml."
    return "the kernel died, perhaps for lack of memory."
