class Parcel:
    """Has a method of the same name as the function in pricing.py, which a rename must leave alone."""

    def __init__(self, grams):
        self.grams = grams

    def calc_total(self):
        return sum(self.grams)
