import unittest

from shop.cart import Cart
from shop.invoice import invoice
from shop.report import revenue


class OrderTest(unittest.TestCase):
    def setUp(self):
        self.cart = Cart()
        self.cart.add("tea", 350, 2)

    def test_cart_total(self):
        self.assertEqual(self.cart.total(), 700)

    def test_invoice(self):
        self.assertEqual(invoice(self.cart.lines), "2 x tea\nTotal: 7.00")

    def test_revenue(self):
        self.assertEqual(revenue([self.cart.lines, self.cart.lines]), 1400)
