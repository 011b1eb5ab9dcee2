"""Draw a question with many seeds, so that it does not first fail on a student's."""

import re
from pathlib import Path

from linmodlib.course.quiz.drawing import commonest, draw
from linmodlib.course.quiz.question import question_files, read_question
from linmodlib.course.source.project import load_course
from linmodlib.errors import LinmodError

SEEDS = 50
_MOST_REJECTIONS = 15  # for each variant, on average


def named_questions(path: Path) -> list[Path]:
    """The questions that a path stands for: a course's, those of a folder of them, or itself."""
    if (path / "_toc.yml").is_file():
        pages = load_course(path).pages
        folders = [*path.glob("questions"), *path.glob("[!._]*/questions")]
        found = [file for folder in folders for file in question_files(folder)]
        return [file for file in found if file.resolve() not in pages]
    if path.is_dir():
        return [file for file in question_files(path) if _has_parts(file)]
    return [path] if path.is_file() and path.suffix == ".md" and _has_parts(path) else []


def _has_parts(path: Path) -> bool:
    return bool(re.search(rb"(?m)^(:::+|```+) *\{(number|choice)\}", path.read_bytes()))


def check_question(path: Path, seeds: int = SEEDS) -> None:
    """Raise the first thing that is wrong with a question, naming its file and the seed."""
    question, rejections = read_question(path), []
    for seed in range(seeds):
        drawn = draw(question, seed, pictures=False)
        rejections += drawn.rejections
        try:
            drawn.variant.in_html()
        except LinmodError as error:
            raise LinmodError(f"{path}, seed {seed}: {error}") from error
        if seed == 0 and draw(question, seed, pictures=False).variant != drawn.variant:
            raise LinmodError(
                f"{path}, seed 0: two draws differ. Take all that is random from `rng`."
            )
    if len(rejections) > _MOST_REJECTIONS * seeds:
        raise LinmodError(
            f"{path}: a fair variant takes {len(rejections) // seeds} draws, mostly as "
            f"{commonest(rejections)}. Change how the data are drawn."
        )
