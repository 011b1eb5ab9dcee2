"""Practice in a browser: a folded box for each question, and a script that brings it to life.

The script carries variants that were drawn in advance, so it needs no kernel and no server.
"""

import json
import secrets
from collections.abc import Iterable
from hashlib import sha256
from html import escape
from itertools import count, islice
from pathlib import Path
from typing import Any

from linmodlib.course import ASSETS
from linmodlib.course.quiz.question import Question, read_question
from linmodlib.course.quiz.typesetting import as_html, html_table
from linmodlib.course.quiz.variant import ACCURACY, Variant

_FEWEST_VARIANTS, _MOST_VARIANTS = 4, 12
_ENOUGH_BYTES = 60_000  # figures are slow to draw and to fetch, so they get fewer variants
_BOX = (
    '<details class="linmodlib-question tex2jax_ignore mathjax_ignore" data-question="{key}"{more}>'
    '<summary>{title}</summary><div class="no-search">{waiting}</div></details>'
)


def practice(*paths: str) -> None:
    """Show questions that answer back. Give each path from the chapter's folder, in quotes."""
    from IPython import get_ipython
    from IPython.display import display

    questions = {path: read_question(Path(path).absolute()) for path in paths}
    waiting = "Run this cell to get the question."
    boxes = "\n".join(box(path, question, waiting) for path, question in questions.items())
    titles = "".join(f"\n- {question.title}" for question in questions.values())
    display({"text/html": boxes, "text/plain": f"Practice, in a browser:{titles}"}, raw=True)
    kernel = getattr(get_ipython(), "kernel", None)
    # Only a person's notebook takes input. Programs that store or compare outputs get no script.
    if kernel and kernel.get_parent().get("content", {}).get("allow_stdin"):
        seeds = count(secrets.randbits(32))
        scripts = (script(path, question, seeds) for path, question in questions.items())
        display({"application/javascript": "\n".join(scripts)}, raw=True)


def style(sheets: Iterable[str] = ("box", "question")) -> str:
    return "".join((ASSETS / f"quiz/{name}.css").read_text("utf-8") for name in sheets)


def key(name: str) -> str:
    return sha256(name.encode()).hexdigest()[:12]


def box(name: str, question: Question, waiting: str, address: str = "") -> str:
    """The folded box. On the site, opening it fetches the question's script from `address`."""
    fetch = ' ontoggle="this.ontoggle = null; document.head.append(Object.assign('
    fetch += f"document.createElement('script'), {{src: {escape(json.dumps(address))}}}))\""
    title = as_html(question.title, inline=True)
    return _BOX.format(key=key(name), more=fetch if address else "", title=title, waiting=waiting)


def script(name: str, question: Question, seeds: Iterable[int]) -> str:
    from linmodlib.course.quiz.drawing import draw

    variants: list[str] = []
    for seed in islice(seeds, _MOST_VARIANTS):
        variants.append(json.dumps(_for_script(draw(question, seed).variant.in_html())))
        if len(variants) >= _FEWEST_VARIANTS and sum(map(len, variants)) > _ENOUGH_BYTES:
            break
    settings = {"key": key(name), "file": f"{question.path.stem}.csv", "style": style()}
    arguments = f"{json.dumps(settings)}, [{','.join(dict.fromkeys(variants))}]"
    return f"{{{(ASSETS / 'quiz/practice.js').read_text('utf-8')}\npractise({arguments});}}"


def _for_script(variant: Variant) -> dict[str, Any]:
    parts = [
        {
            "prompt": f"<b>({letter})</b> {part.prompt}",
            "isChoice": part.is_choice,
            "answers": [vars(answer) for answer in part.answers],
        }
        for letter, part in variant.lettered
    ]
    return {
        "story": variant.story,
        "table": html_table(variant.data) if variant.data else "",
        "csv": variant.csv,
        "python": variant.python if variant.data else "",
        "note": "" if all(part.is_choice for part in variant.parts) else ACCURACY,
        "parts": parts,
        "solution": variant.solution,
    }
