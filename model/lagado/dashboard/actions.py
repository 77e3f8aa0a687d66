"""The methods that a browser may call, with arguments that fit their annotations."""

from collections.abc import Callable, Mapping
from typing import Annotated, Any, Literal, TypeVar

from pydantic import Field, validate_call

from lagado.errors import InputError

Count = Annotated[int, Field(ge=0)]
Text = Annotated[str, Field(max_length=100_000)]
Method = TypeVar("Method", bound=Callable[..., Any])
Choice = TypeVar("Choice")

NOT_ON_OFFER = "That is no longer on offer, or is too long. Reload the page if this goes on."


def _marking(effect: Literal["frame", "action", "edit"]) -> Callable[[Method], Method]:
    def mark(method: Method) -> Method:
        checked = validate_call(method)
        vars(checked)["effect"] = effect
        return checked

    return mark


action = _marking("action")
frame = _marking("frame")  # It changes nothing in the side panels, which are then not sent again.
edit = _marking("edit")  # Undo takes it back. It returns a few words for what it did.


def find_action(name: str, *owners: object) -> Any:
    for owner in owners:
        if hasattr(getattr(type(owner), str(name), None), "effect"):
            return getattr(owner, name)
    raise InputError(NOT_ON_OFFER)


def offered(choices: Mapping[Any, Choice], name: object) -> Choice:
    if name not in choices:
        raise InputError(NOT_ON_OFFER)
    return choices[name]
