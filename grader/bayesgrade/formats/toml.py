"""Settings in TOML, checked against a model. A fault is one line that says where it is."""

import tomllib
from collections.abc import Mapping
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from bayesgrade.core.errors import UsageError


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True)


S = TypeVar("S", bound=Section)


def parsed(text: str, source: object) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{source} is not valid TOML: {error}.") from None
    except RecursionError:
        raise UsageError(f"{source} is nested too deeply.") from None


def checked(model: type[S], fields: Mapping[str, object], source: object = "") -> S:
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        # A misspelt setting is also a missing one, and the first is the cause.
        first = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
        place = ".".join(str(part + 1 if isinstance(part, int) else part) for part in first["loc"])
        problem = {
            "extra_forbidden": "there is no such setting",
            "datetime_type": "write a date or time with no quotes, as 2027-02-01T17:00:00",
        }.get(first["type"], first["msg"].removeprefix("Value error, "))
        raise UsageError(": ".join(filter(None, [str(source), place, problem])) + ".") from None
