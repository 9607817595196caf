"""How a view offers an attribute of the object behind it."""

from typing import Any, Generic, TypeVar, cast

Value = TypeVar("Value")


class Forwarded(Generic[Value]):
    """The attribute of this name, or else of the name `source`, of the view's `holder`."""

    def __init__(self, source: str | None = None, *, holder: str = "model") -> None:
        self._source, self._holder = source, holder

    def __set_name__(self, owner: type, name: str) -> None:
        self._source = self._source or name

    def __get__(self, view: Any, owner: type) -> Value:
        if view is None:
            return cast(Value, self)
        return cast(Value, getattr(getattr(view, self._holder), self._source or ""))
