"""Number types with bounds that pydantic enforces, declared without importing pydantic."""

from typing import Annotated, Any


class Within:
    """Marks an `Annotated` number with pydantic's constraints, such as `ge=0`."""

    def __init__(self, **limits: float) -> None:
        self._limits = limits

    def __get_pydantic_core_schema__(self, source: object, handler: Any) -> Any:
        schema = {**handler(source), **self._limits}
        return {**schema, "allow_inf_nan": False} if schema["type"] == "float" else schema


Share = Annotated[float, Within(ge=0, le=1)]
Amount = Annotated[float, Within(ge=0)]
Seconds = Annotated[float, Within(gt=0, le=1_000_000)]
Count = Annotated[int, Within(ge=0)]
PositiveCount = Annotated[int, Within(ge=1)]
