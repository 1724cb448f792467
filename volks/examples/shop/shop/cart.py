from shop.pricing import Line, calc_total


class Cart:
    def __init__(self):
        self.lines = []

    def add(self, item, cents, quantity=1):
        self.lines.append(Line(item, cents, quantity))

    def total(self):
        return calc_total(self.lines)
