"""Averages and spreads."""

from collections import Counter
from typing import Any


def _at_least(count: int, data: Any) -> list[Any]:
    values = list(data)
    if len(values) < count:
        raise ValueError(f"it takes at least {count} values")
    return values


def mean(data: Any) -> float:
    values = _at_least(1, data)
    total = sum(values)
    is_whole = isinstance(total, int) and total % len(values) == 0
    return total // len(values) if is_whole else total / len(values)


def median(data: Any) -> float:
    values = sorted(_at_least(1, data))
    middle = len(values) // 2
    return (
        values[middle] if len(values) % 2 else (values[middle - 1] + values[middle]) / 2
    )


def mode(data: Any) -> Any:
    return Counter(_at_least(1, data)).most_common(1)[0][0]


def _spread(data: Any, lost_degrees: int) -> float:
    values = _at_least(lost_degrees + 1, data)
    centre = mean(values)
    return sum([(value - centre) ** 2 for value in values]) / (
        len(values) - lost_degrees
    )


def variance(data: Any) -> float:
    return _spread(data, 1)


def pvariance(data: Any) -> float:
    return _spread(data, 0)


def stdev(data: Any) -> float:
    return variance(data) ** 0.5


def pstdev(data: Any) -> float:
    return pvariance(data) ** 0.5
