"""`linmodlib quiz`: set questions for credit, as pools or as a paper for each student."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from linmodlib.course.quiz import canvas, moodle
from linmodlib.course.quiz.drawing import draw_many
from linmodlib.course.quiz.notebooks import notebook_bytes
from linmodlib.course.quiz.paper import KEY, Key, Paper, read_key
from linmodlib.course.quiz.private import (
    SECRET,
    private_folder,
    read_secret,
    refuse_public,
    seed,
    write_private,
)
from linmodlib.course.quiz.question import Question, question_files, read_question
from linmodlib.course.quiz.roster import read_roster
from linmodlib.course.quiz.variant import Variant
from linmodlib.course.source.project import CourseError, Progress, load_course, root_above
from linmodlib.errors import LinmodError, listing

MOST_VARIANTS = 5000


@dataclass(frozen=True)
class Quiz:
    """Questions under their names, and where they go. Another `sitting` has other data."""

    questions: dict[str, Question]
    title: str
    sitting: str
    output: Path
    progress: Progress

    @property
    def root(self) -> Path:
        """The course that the first question is in, or else that question's own folder."""
        first = next(iter(self.questions.values())).path
        return root_above(first) or first.parent

    def variants(self, secret: str, owners: Sequence[str]) -> dict[str, list[Variant]]:
        """Each question's variant for each owner, which depends on no other owner or question."""
        drawn = {}
        for name, question in self.questions.items():
            self.progress(f"Drawing {name}")
            if page := _practised_in(question.path, self.root):
                self.progress(
                    f"WARNING: {page.name} includes {name} as practice, "
                    "so students have its code and its worked solution."
                )
            seeds = [seed(secret, self.sitting, question.path.stem, owner) for owner in owners]
            drawn[name] = draw_many(question, seeds)
        return drawn


def _practised_in(question: Path, root: Path) -> Path | None:
    try:
        pages = load_course(root).pages
    except CourseError:  # questions need no course
        return None
    for page in pages:
        if page.suffix != ".rst" and question.name.encode() in page.read_bytes():
            from linmodlib.course.quiz.inclusion import included  # these are slow to load
            from linmodlib.course.source.cells import read_notebook

            if question in [(page.parent / x).resolve() for x in included(read_notebook(page))]:
                return page
    return None


def read_questions(paths: Sequence[Path]) -> dict[str, Question]:
    """Questions, or folders of them, under names that head their columns of marks."""
    files = [file for path in paths for file in (question_files(path) if path.is_dir() else [path])]
    files = list(dict.fromkeys(file.resolve() for file in files))
    if not files:
        raise LinmodError(f"There are no questions in {listing(paths)}.")
    stems = [file.stem for file in files] + ["id", "name", "total", "notes"]
    names = [x.stem if stems.count(x.stem) == 1 else f"{x.parent.name}/{x.stem}" for x in files]
    if len(set(names)) < len(names):
        raise LinmodError("Two of the questions have the same name and folder name. Rename one.")
    return dict(zip(names, map(read_question, files), strict=True))


def write_pools(quiz: Quiz, format: str, count: int) -> Path:
    if not 1 <= count <= MOST_VARIANTS:
        raise LinmodError(f"--variants takes 1 to {MOST_VARIANTS:,}, not {count:,}.")
    refuse_public(quiz.output)
    system = {"moodle": moodle, "canvas": canvas}[format]
    secret = read_secret(quiz.root, quiz.output / "key", quiz.progress)
    pools = quiz.variants(secret, [f"\n{number}" for number in range(count)])  # as no id is
    path: Path = quiz.output / system.FILE
    write_private(path, system.pool_bytes(pools, quiz.title))
    return path


def write_class(quiz: Quiz, format: str, roster: Path) -> Path:
    """Write `students` and `key` in the output folder, or on any failure change neither."""
    students = read_roster(roster)
    refuse_public(quiz.output)
    with (
        private_folder(quiz.output / "students", quiz.root, "papers") as handed_out,
        private_folder(quiz.output / "key", quiz.root, "key") as kept,
    ):
        secret = read_secret(quiz.root, quiz.output / "key", quiz.progress)
        (kept / SECRET).write_text(secret + "\n")
        drawn = quiz.variants(secret, [student.id for student in students]).values()
        papers = [Paper.of(student, own) for student, *own in zip(students, *drawn, strict=True)]
        _report_changes(papers, quiz)
        if format == "pdf":
            from linmodlib.course.quiz.printing import write_papers

            write_papers(papers, quiz.title, handed_out, kept / "all-papers.pdf", quiz.progress)
        else:
            for paper in papers:
                path = handed_out / f"{paper.student.file_name}.ipynb"
                path.write_bytes(notebook_bytes(paper, quiz.title))
        marked = [replace(x, variants=[v.in_html() for v in x.variants]) for x in papers]
        Key(quiz.title, list(quiz.questions), marked).write(kept)
    return quiz.output / "students"


def _report_changes(papers: list[Paper], quiz: Quiz) -> None:
    """An edited question may draw other data, which matters if the papers are already out."""
    if (quiz.output / "key" / KEY).exists():
        before = {x.student.id: x.checksum for x in read_key(quiz.output / "key").papers}
        if changed := sum(before.get(x.student.id, x.checksum) != x.checksum for x in papers):
            quiz.progress(
                f"WARNING: {changed} of the papers now have other data, and the new key does not "
                "fit copies that are already out. To get those back, undo your change and rerun."
            )
