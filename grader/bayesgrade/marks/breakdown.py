"""What a course says about the marks of one exercise, before any policy is applied."""

from functools import cached_property
from typing import Self

from pydantic import BaseModel

from bayesgrade.core.report import digest_of_words
from bayesgrade.course import Course, Exercise
from bayesgrade.course.rubric import Rubric
from bayesgrade.marks.work import Scores


class WrittenQuestion(BaseModel):
    title: str
    text: str
    rubric: Rubric

    @cached_property
    def digest(self) -> str:
        return digest_of_words(self.text)


class Breakdown(BaseModel):
    """It is plain data, so the service can go on using it after the course has changed."""

    name: str
    title: str
    points: dict[str, float]
    """By task."""
    questions: list[WrittenQuestion] = []
    credited: dict[str, list[str]] = {}
    """By task, the mistakes that can earn the policy's credit for a named mistake."""
    rubrics_add_up: bool = True
    """False only for marks that were stored before a rubric had to add up to its question."""

    @classmethod
    def of(cls, course: Course, exercise: Exercise, *, with_credit: bool = True) -> Self:
        """The mistakes are slow to import, so leave them out if no credit is given for them."""
        asked = zip(exercise.starter.questions, course.rubrics(exercise), strict=True)
        return cls(
            name=exercise.name,
            title=exercise.title,
            points={task.name: task.points for task in exercise.tasks},
            questions=[WrittenQuestion(title=q.title, text=q.text, rubric=r) for q, r in asked],
            credited={
                task.name: [mistake.name for mistake in task.mistakes() if mistake.credit]
                for task in (exercise.tasks if with_credit else [])
            },
        )

    def fits(self, scores: Scores) -> bool:
        """Whether scores, if they are for any tasks, are for these tasks and these questions."""
        if not scores.was_graded:
            return True
        then = scores.questions
        if (scores.answers or then is not None) and len(scores.answers) != len(self.questions):
            return False
        # A question may be reworded, but one that has moved has its answer in another place.
        now = [{question.title, question.digest} for question in self.questions]
        has_moved = any(
            old not in now[place] and any(old in other for other in now)
            for place, old in enumerate(then or [])
        )
        return scores.tasks.keys() == self.points.keys() and not has_moved
