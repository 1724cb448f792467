import unittest

from shop.pricing import Line, calc_total


class PricingTest(unittest.TestCase):
    def test_quantities_multiply(self):
        self.assertEqual(calc_total([Line("tea", 350, 2), Line("cup", 800)]), 1500)

    def test_discount(self):
        self.assertEqual(calc_total([Line("pot", 2000)], discount_percent=25), 1500)
