"""A result that shows itself in a console, a notebook and a printed book."""

from collections.abc import Callable, Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

from linmodlib.tables.as_html import as_html, as_ruled_html
from linmodlib.tables.as_latex import as_latex, as_portable_latex
from linmodlib.tables.as_markdown import as_markdown
from linmodlib.tables.as_text import as_text
from linmodlib.tables.blocks import Block
from linmodlib.tables.latex_symbols import for_pdflatex

File = str | PathLike[str] | None


class Report:
    """Tables and lines of text, such as the summary of a fit, that print as text, HTML or LaTeX."""

    def __init__(self, make_blocks: Callable[[bool], Sequence[Block]]) -> None:
        self._make_blocks = make_blocks

    def to_latex(self, path: File = None) -> Any:
        """Return LaTeX for the table as printed, with its notes, or write it to ``path``.

        It compiles in pdfLaTeX with no package. Load booktabs for finer rules, and graphicx to
        shrink a wide table. Use ``print`` on the result before you copy it.

        Args:
            path: A file to write.

        Returns:
            The text, or None if it was written to a file.

        Example:
            >>> data = lml.load_dataset("cars")
            >>> fit = lml.lm("dist ~ speed", data)
            >>> fit.anova().to_latex("anova.tex")

        See "Check, estimate, write" in lectures/your_own_data.ipynb.
        """
        return _saved(for_pdflatex(as_portable_latex(self._blocks(every_row=True))), path)

    def to_markdown(self, path: File = None) -> Any:
        """Return Markdown for the table as printed, with its notes, or write it to ``path``.

        Args:
            path: A file to write.

        Returns:
            The text, or None if it was written to a file.

        Example:
            >>> data = lml.load_dataset("cars")
            >>> fit = lml.lm("dist ~ speed", data)
            >>> print(fit.tidy().to_markdown().strip())
            | term        |   estimate | std.error | statistic |      p.value |
            | :---------- | ---------: | --------: | --------: | -----------: |
            | (Intercept) | -17.579095 | 6.7584402 | -2.601058 | 1.231882e-02 |
            | speed       |   3.932409 | 0.4155128 |  9.463990 | 1.489836e-12 |

        See "Check, estimate, write" in lectures/your_own_data.ipynb.
        """
        return _saved(as_markdown(self._blocks(every_row=True)), path)

    def to_html(self, path: File = None) -> Any:
        """Return HTML for the table as printed, with its notes, or write it to ``path``.

        For Word, write ``"table.html"``, open that in a browser, and copy the table from there.

        Args:
            path: A file to write.

        Returns:
            The text, or None if it was written to a file.

        Example:
            >>> data = lml.load_dataset("cars")
            >>> fit = lml.lm("dist ~ speed", data)
            >>> fit.summary().to_html("table.html")

        See "Check, estimate, write" in lectures/your_own_data.ipynb.
        """
        return _saved(as_ruled_html(self._blocks(every_row=True)), path)

    def _blocks(self, every_row: bool = False) -> Sequence[Block]:
        """The blocks to show. An export asks for ``every_row`` of a long table."""
        return self._make_blocks(True) if every_row else self._printed

    @cached_property
    def _printed(self) -> Sequence[Block]:
        """Made once, though a notebook asks for text, HTML and LaTeX in turn."""
        return self._make_blocks(False)

    def __repr__(self) -> str:
        return as_text(self._blocks())

    def _repr_html_(self) -> str:
        return as_html(self._blocks())

    def _repr_latex_(self) -> str:
        return as_latex(self._blocks())


def _saved(text: str, path: File) -> str | None:
    if path is None:
        return text
    Path(path).expanduser().write_text(text, encoding="utf-8")
    return None
