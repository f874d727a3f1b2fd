"""How written questions are marked: `reference/rubrics/<exercise>.toml`."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from bayesgrade.formats.toml import Section

ItemName = Annotated[str, Field(pattern=r"^[a-z][a-z_]{0,39}$")]


class Item(Section):
    points: Annotated[float, Field(gt=0, le=10_000)]
    """Against the exercise's other items. The policy says what they all come to."""
    says: Annotated[str, Field(min_length=1, max_length=300)]


class Rubric(Section):
    model: str = ""
    items: Annotated[dict[ItemName, Item], Field(max_length=9)] = {}
    """Each has a digit for its key."""

    share: Annotated[float | None, Field(ge=0, repr=False)] = None
    """The question's weight against the others, in place of its items' total."""

    def weight(self) -> float:
        total = sum(item.points for item in self.items.values()) or 1
        return total if self.share is None else self.share


class Rubrics(Section):
    questions: list[Rubric]

    @model_validator(mode="after")
    def _has_distinct_items(self) -> Self:
        names = [name for rubric in self.questions for name in rubric.items]
        if twice := [name for name in names if names.count(name) > 1]:
            raise ValueError(f"two items are called {twice[0]}")
        return self
