import unittest

from shop.shipping import Parcel


class ShippingTest(unittest.TestCase):
    def test_weight(self):
        self.assertEqual(Parcel([200, 300]).calc_total(), 500)
