"""Moodle XML: a category for each question, and in it a cloze question for each variant."""

import re
from base64 import b64encode
from html import escape
from xml.etree.ElementTree import Element

from linmodlib.course.quiz.pools import Attacher, Pools, add, xml_bytes
from linmodlib.course.quiz.typesetting import as_html
from linmodlib.course.quiz.variant import ACCURACY, Answer, Part, Variant

FILE = "moodle.xml"


def pool_bytes(pools: Pools, title: str) -> bytes:
    quiz = Element("quiz")
    for name, variants in pools.items():
        path = "/".join(["top", *(text.replace("/", "//") for text in (title, name))])
        add(add(quiz, "question", type="category"), "category/text", path)
        for number, variant in enumerate(variants, start=1):
            question = add(quiz, "question", type="cloze")
            add(question, "name/text", f"{name} {number:03}")
            asked, worked = (Attacher("@@PLUGINFILE@@", _delimited) for _ in range(2))
            _add_text(question, "questiontext", _cloze(variant, asked), asked)
            _add_text(question, "generalfeedback", worked.html(variant.solution), worked)
    return xml_bytes(quiz)


def _delimited(latex: str, displayed: bool) -> str:
    """As Moodle's MathJax filter finds it."""
    return escape(rf"\[{latex}\]" if displayed else rf"\({latex}\)", quote=False)


def _add_text(question: Element, tag: str, html: str, attacher: Attacher) -> None:
    field = add(question, tag, format="html")
    add(field, "text", html)
    for name, content in attacher.files.items():
        add(field, "file", b64encode(content).decode(), name=name, path="/", encoding="base64")


def _cloze(variant: Variant, attacher: Attacher) -> str:
    def without_gaps(html: str) -> str:
        return re.sub(r"\{(?=#|\d*:)", "&#123;", html)

    text = without_gaps(attacher.story(variant))
    for letter, part in variant.lettered:
        text += without_gaps(attacher.html(f"**({letter})** {part.prompt}"))
        text += f"<div>{_gap(part)}</div>"
    return text if all(part.is_choice for part in variant.parts) else f"{text}<p>{ACCURACY}</p>"


def _gap(part: Part) -> str:
    def alternative(answer: Answer) -> str:
        given = _quoted(answer.text) if part.is_choice else f"{answer.value}:{answer.tolerance}"
        reply = f"#{_quoted(answer.reply)}" if answer.reply else ""
        return f"{'=' if answer.right else '%0%'}{given}{reply}"

    kind = "MULTICHOICE_V" if part.is_choice else "NUMERICAL"
    return f"{{{part.marks}:{kind}:{'~'.join(map(alternative, part.answers))}}}"


def _quoted(text: str) -> str:
    """Moodle splits a gap at its own symbols and then decodes entities once, so we encode once."""
    html = as_html(text, _delimited, inline=True)
    return re.sub(r"[&#~{}\\]", lambda symbol: f"&#{ord(symbol[0])};", html)
