from typing import NamedTuple


class Line(NamedTuple):
    item: str
    cents: int
    quantity: int = 1


def calc_total(lines, discount_percent=0):
    cents = sum(line.cents * line.quantity for line in lines)
    return cents * (100 - discount_percent) // 100
