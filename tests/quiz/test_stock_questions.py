"""The course's own questions draw cleanly, and their keys are R's."""

import json

import pytest
from quiz.ask_r import HERE, QUESTIONS, SEEDS

from linmodlib.course.quiz.checking import check_question
from linmodlib.course.quiz.drawing import draw
from linmodlib.course.quiz.question import question_files, read_question

each_question = pytest.mark.parametrize(
    "path", question_files(QUESTIONS), ids=lambda path: f"{path.parent.name}/{path.stem}"
)


@each_question
def test_it_passes_the_check(path):
    check_question(path, seeds=6)  # raises what it finds


@each_question
def test_its_key_agrees_with_r(path):
    stored = json.loads((HERE / "keys" / f"{path.parent.name}.json").read_text("utf-8"))
    question = read_question(path)
    for seed, from_r in zip(SEEDS, stored[path.stem], strict=True):
        parts = draw(question, seed, pictures=False).variant.parts
        for part, expected in zip(parts, from_r, strict=True):
            if part.is_choice:
                assert [x for x in part.answers if expected in x.text] == [part.key], seed
            else:  # lme4 stops its search at about four digits
                assert part.key.value == pytest.approx(expected, rel=1e-3, abs=1e-9), seed


@each_question
def test_it_foresees_a_mistake(path):
    assert any(item.reply for part in read_question(path).parts for item in part.items)
