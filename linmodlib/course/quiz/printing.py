"""Printed papers. XeLaTeX sets the whole class's at once, and each is then cut from that."""

import re
import shutil
from base64 import b64decode
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

from markdown_it.tree import SyntaxTreeNode
from pypdf import PdfReader, PdfWriter
from sphinx.util import texescape

from linmodlib.course import ASSETS
from linmodlib.course.quiz.paper import Paper
from linmodlib.course.quiz.typesetting import PARSER, in_panels, markdown_table
from linmodlib.course.quiz.variant import ACCURACY, count_marks
from linmodlib.course.render.xelatex import TYPESET, WRITE_PDF, missing_characters, run_tex
from linmodlib.course.source.project import Progress
from linmodlib.errors import LinmodError

_LONG_TABLE = 30  # rows; a longer one may run on to the next page
_AROUND = {
    "paragraph": "%s\n\n",
    "heading": "\\textbf{%s}\n\n",
    "em": r"\emph{%s}",
    "strong": r"\textbf{%s}",
    "bullet_list": "\\begin{itemize}%s\\end{itemize}\n",
    "ordered_list": "\\begin{enumerate}%s\\end{enumerate}\n",
    "list_item": r"\item{} %s",
    "blockquote": "\\begin{quote}%s\\end{quote}\n",
    "softbreak": " %s",
    "hardbreak": r"\newline %s",
    "thead": r"%s\midrule ",
}


def write_papers(
    papers: list[Paper], title: str, each: Path, together: Path, progress: Progress
) -> None:
    """Write a PDF for each student in one folder, and all of them in one file for the printer."""
    if not shutil.which("xelatex"):
        raise LinmodError("Printed papers need XeLaTeX, as the course's PDF does. Install it.")
    texescape.init()
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        body = "".join(text for paper in papers for text in _paper(paper, title, folder))
        preamble = (ASSETS / "quiz/paper.tex").read_text("utf-8")
        source = f"{preamble}\\begin{{document}}\n{body}\\end{{document}}\n"
        (folder / "all.tex").write_text(source, "utf-8")
        run_tex(TYPESET, folder / "all.tex", _explain)
        log = (folder / "all.log").read_text("utf-8", "replace")
        if missing := missing_characters(log):
            progress(f"WARNING: the papers' font lacks {missing}. Ids tell them apart.")
        run_tex(WRITE_PDF, folder / "all.tex", _explain)
        shutil.copyfile(folder / "all.pdf", together)
    reader = PdfReader(together)
    spans = re.findall(r"(?m)^pages of a paper: (\d+)-(\d+)", log)
    for paper, (first, last) in zip(papers, spans, strict=True):
        writer = PdfWriter()
        for page in reader.pages[int(first) - 1 : int(last)]:
            writer.add_page(page)
        writer.write(each / f"{paper.student.file_name}.pdf")


def _explain(printed: str) -> str:
    complaint = printed.split("\n! ", 1)[-1].split("\n")[:5]
    return "\n".join(["XeLaTeX cannot set the papers:", *complaint])


def _paper(paper: Paper, title: str, folder: Path) -> Iterator[str]:
    def latex(markdown: str) -> str:
        return _latex(SyntaxTreeNode(PARSER.parse(markdown)), folder).strip()

    student = paper.student
    yield _command("startpaper", *map(_text, [title, student.name, student.id]))
    yield f"{count_marks(paper.marks)}. {ACCURACY}\n"
    for number, variant in enumerate(paper.variants, start=1):
        yield _command("question", f"{number}. {latex(variant.title)}")
        yield latex(variant.story) + "\n\n"
        if variant.data:
            yield latex(markdown_table(in_panels(variant.data))) + "\n\n"
        for letter, part in variant.lettered:
            options = (f"\\item[{part.shown(x)}.] {latex(x.text)}" for x in part.answers)
            room = _command("options", "".join(options)) if part.is_choice else r"\working"
            yield _command("askfor", letter, latex(part.prompt), count_marks(part.marks), room)
    yield "\\finishpaper\n"


def _command(name: str, *arguments: str) -> str:
    return f"\\{name}{''.join(f'{{{argument}}}' for argument in arguments)}\n"


def _text(text: str) -> str:
    return texescape.escape(text, "xelatex")


def _latex(node: SyntaxTreeNode, folder: Path) -> str:
    inner = [_latex(child, folder) for child in node.children]
    match node.type:
        case "text":
            return _text(node.content)
        case "code_inline":
            return rf"\texttt{{{_text(node.content)}}}"
        case "fence" | "code_block":
            lines = (_text(line).replace(" ", "~") + "~" for line in node.content.splitlines())
            return _command("display", "l", r"\\".join(rf"\ttfamily {line}" for line in lines))
        case "math_inline":
            return f"${node.content}$"
        case "math_block" | "math_block_label" | "math_inline_double":
            return f"\\[{node.content.strip()}\\]\n"
        case "image":
            address = str(node.attrs["src"])
            name = f"{sha256(address.encode()).hexdigest()}.png"
            (folder / name).write_bytes(b64decode(address.partition(",")[2]))
            return _command("showpicture", name)
        case "tr":
            return " & ".join(inner) + "\\tabularnewline\n"
        case "table":
            columns = "r" * len(node.children[0].children[0].children)
            is_long = "".join(inner).count("\n") > _LONG_TABLE
            head = inner[0] + (r"\endhead " if is_long else "")
            rules = rf"\toprule {head}{''.join(inner[1:])}\bottomrule"
            return _command("longdisplay" if is_long else "display", columns, rules)
    return _AROUND.get(node.type, "%s") % "".join(inner)
