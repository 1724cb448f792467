"""The repository that the released Volks was recorded on. Changing it means recording again."""

RENAME = "Rename calc_total in shop/pricing.py to order_total"

FILES = {
    ".gitignore": "__pycache__/\n",
    "shop/__init__.py": "",
    "shop/pricing.py": "def calc_total(prices):\n    return sum(prices)\n",
    "shop/cart.py": "from shop.pricing import calc_total\n\n\ndef checkout(prices):\n    return calc_total(prices)\n",
    "shop/shipping.py": "def postage(grams):\n    return 5\n",
    "tests/__init__.py": "",
    "tests/test_cart.py": """
        import unittest

        from shop.cart import checkout


        class CartTest(unittest.TestCase):
            def test_checkout(self):
                self.assertEqual(checkout([1, 2]), 3)
        """,
}
