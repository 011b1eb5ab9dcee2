"""Local servers for a browser to visit: a built site, and JupyterLab. The tests use them too."""

import json
import os
import re
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from typing import Any

_TOKEN = "visit"
_LAB = {
    "ServerApp": {"allow_root": True, "ip": "127.0.0.1", "port": 0},
    "IdentityProvider": {"token": _TOKEN},
    "LabApp": {
        "open_browser": False,
        "expose_app_in_browser": True,
        # These three would ask other hosts.
        "news_url": None,
        "extension_manager": "readonly",
        "check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
    },
}


class _QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *arguments: Any) -> None:
        pass


@contextmanager
def serve(folder: Path) -> Iterator[str]:
    """Yield the site's address, which is below the server's root, as on GitHub Pages."""
    handler = partial(_QuietHandler, directory=folder.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/{folder.name}/"
        server.shutdown()


def lab_environment(home: Path) -> dict[str, str]:
    """Variables that make JupyterLab keep to this computer, and keep its settings in `home`."""
    (home / "jupyter_config.json").write_text(json.dumps(_LAB))
    return os.environ | {"JUPYTER_CONFIG_DIR": str(home), "JUPYTER_RUNTIME_DIR": str(home)}


@contextmanager
def lab_page(browser: Any, command: list[str], folder: Path, home: Path) -> Iterator[Any]:
    """Start JupyterLab in a folder, yield a page at the address that it prints, and stop it."""
    options = {"cwd": folder, "env": lab_environment(home), "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **options) as server:
        pattern = r"(http://127\.0\.0\.1:[1-9]\d*)/\S*token=\S*"
        address = next(found for line in server.stderr if (found := re.search(pattern, line)))
        with browser.new_context(viewport={"width": 1400, "height": 900}) as context:
            page = context.new_page()
            page.set_default_timeout(60_000)
            try:
                page.goto(address[0].replace("token=...", f"token={_TOKEN}"))
                yield page
            finally:
                context.request.post(f"{address[1]}/api/shutdown?token={_TOKEN}")
                server.communicate()
