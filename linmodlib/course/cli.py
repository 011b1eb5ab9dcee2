"""The `linmodlib` command. Each subcommand imports its tools late, so that help is instant."""

import argparse
import io
import logging
import signal
import sys
from collections.abc import Callable, Sequence
from functools import partial
from importlib.metadata import version
from pathlib import Path

from linmodlib.course.render import FORMATS
from linmodlib.errors import LinmodError

Command = Callable[[argparse.Namespace], int]


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one subcommand and return the exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # a Windows code page may lack σ
        sys.stdout.reconfigure(errors="backslashreplace")
    options = _parser().parse_args(arguments)
    # If JupyterLab is installed, nbformat's import builds this unused grammar, for a second.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    on_termination = signal.signal(signal.SIGTERM, signal.default_int_handler)  # as for Ctrl-C
    try:
        return int(options.run(options))
    except KeyboardInterrupt:
        logging.disable()  # or asyncio reports the abandoned cell, with a traceback
        print("\nInterrupted.", file=sys.stderr)
        return 130
    except ModuleNotFoundError as error:
        problem = (
            f"this command needs the book's tools, and {error.name} is not installed. Install "
            'linmodlib again with its extra: pip install "PATH_TO_WHEEL_OR_CHECKOUT[book]"'
        )
    except (LinmodError, OSError) as error:
        problem = str(error)
    finally:
        signal.signal(signal.SIGTERM, on_termination)
    print(f"Error: {problem}", file=sys.stderr)
    return 1


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="linmodlib", description="Make your own notes from the course on linear models."
    )
    parser.add_argument("--version", action="version", version=f"linmodlib {version('linmodlib')}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def add(name: str, run: Command, summary: str, path: str = "") -> argparse.ArgumentParser:
        command = commands.add_parser(name, help=summary, description=summary)
        if path:
            command.add_argument(
                "path", type=Path, metavar="DIR", nargs="?", default=".", help=path
            )
        command.set_defaults(run=run)
        return command

    course = "the course's folder (default: this one)"
    init = add("init", _init, "write an editable copy of the course")
    init.add_argument("path", type=Path, metavar="DIR", help="where to write it")
    chapters = f"{course}, or one chapter"
    build = add("build", _build, "build the site, PDF, slides or notebooks", chapters)
    build.add_argument("--format", choices=FORMATS, default="html", help="default: html")
    edition = build.add_mutually_exclusive_group()
    edition.add_argument(
        "--no-solutions",
        action="store_true",
        help="build the students' edition, which has only the solutions that are released",
    )
    edition.add_argument(
        "--with-solutions",
        action="store_true",
        help="build the teacher's edition (the default) even over a students' edition",
    )
    publish = add("publish", _publish, "build all that students get, as one site", course)
    for command, folder in ((build, "FORMAT"), (publish, "site")):
        command.add_argument("--output", type=Path, metavar="DIR", help=f"default: _build/{folder}")
        command.add_argument("--strict", action="store_true", help="treat warnings as errors")
    add("check", _check, "run the chapters; check their outputs and quoted numbers", chapters)
    add("refresh", _refresh, "run the chapters and store their new outputs", chapters)
    add("update", _update, "bring this release's corrections into your copy", course)
    lab = add("lab", _lab, "open a course or hand-out in JupyterLab", course)
    lab.add_argument("--make-default", action="store_true", help="only set JupyterLab up (Binder)")
    _add_quiz(add("quiz", _quiz, "set questions"))
    _add_mark(add("mark", _mark, "mark notebooks"))
    return parser


def _add_quiz(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("questions", type=Path, nargs="+", metavar="QUESTION", help="a file, or a folder of them")
    add("--format", choices=("moodle", "canvas", "notebooks", "pdf"), required=True)
    add("--variants", type=int, metavar="N", help="for moodle and canvas (default: 50)")
    add("--roster", type=Path, metavar="FILE", help="for notebooks and pdf: columns id and name")
    add("--title", default="Questions", help="heads the papers, or names the quiz")
    add("--sitting", default="", metavar="NAME", help="another name, such as resit, draws anew")
    add("--output", type=Path, metavar="DIR", required=True)


def _add_mark(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("key", type=Path, metavar="KEY", help="the folder `key` that quiz wrote")
    add("handed_in", type=Path, metavar="HANDED_IN", help="a folder or zip of notebooks")
    add("--output", type=Path, default="marks.csv", metavar="FILE", help="default: marks.csv")


def _reporter() -> Callable[[str], None]:
    """Print at once, and to the terminal even while Sphinx's output is being captured."""
    return partial(print, file=sys.stdout, flush=True)


def _init(options: argparse.Namespace) -> int:
    from linmodlib.course.copies.init import init

    root = init(options.path)
    print(f"Edit _config.yml and _toc.yml, then run `linmodlib build`. The course is in\n{root}")
    return 0


def _build(options: argparse.Namespace) -> int:
    from linmodlib.course.build import build

    built = build(
        options.path,
        options.format,
        solutions=False if options.no_solutions else options.with_solutions or None,
        output=options.output,
        strict=options.strict,
        progress=_reporter(),
    )
    print(built)
    return 0


def _publish(options: argparse.Namespace) -> int:
    from linmodlib.course.publish import publish

    print(publish(options.path, output=options.output, strict=options.strict, progress=_reporter()))
    return 0


def _check(options: argparse.Namespace) -> int:
    from linmodlib.course.check import check

    problems = check(options.path, progress=_reporter())
    for problem in problems:
        print(problem)
    print(f"Problems found: {len(problems)}." if problems else "All checks passed.")
    return 1 if problems else 0


def _refresh(options: argparse.Namespace) -> int:
    from linmodlib.course.run.refresh import refresh

    changed = refresh(options.path, progress=_reporter())
    print(f"Notebooks changed: {len(changed)}.")
    return 0


def _update(options: argparse.Namespace) -> int:
    from linmodlib.course.copies.update import update

    print(*update(options.path), sep="\n")
    return 0


def _lab(options: argparse.Namespace) -> int:
    from linmodlib.course.run.lab import make_default, open_lab

    return (make_default if options.make_default else open_lab)(options.path)


def _quiz(options: argparse.Namespace) -> int:
    from linmodlib.course.quiz.setting import Quiz, read_questions, write_class, write_pools

    is_pool = options.format in ("moodle", "canvas")
    if is_pool == bool(options.roster) or not (is_pool or options.variants is None):
        raise LinmodError("moodle and canvas take --variants; notebooks and pdf need --roster.")
    questions = read_questions(options.questions)
    quiz = Quiz(questions, options.title, options.sitting, options.output, _reporter())
    if is_pool:
        count = 50 if options.variants is None else options.variants
        print(f"Import this, which holds the answers:\n{write_pools(quiz, options.format, count)}")
    else:
        folder = write_class(quiz, options.format, options.roster)
        print(
            f"Keep {folder.with_name('key')} private. Give each student their file from\n{folder}"
        )
    return 0


def _mark(options: argparse.Namespace) -> int:
    from linmodlib.course.quiz.marking import mark

    print(*mark(options.key, options.handed_in, options.output), sep="\n")
    return 0
