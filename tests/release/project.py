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

FREE_POSTAGE = "Make postage in shop/shipping.py free below 100 grams"

# A coding agent. With CODER_PID_FILE set it never finishes the code, so that a run can be interrupted there.
CODER = """
    import os
    import time
    from pathlib import Path

    CODE = "def postage(grams):\\n    return 0 if grams < 100 else 5\\n"
    TEST = '''import unittest

    from shop.shipping import postage


    class PostageTest(unittest.TestCase):
        def test_a_letter_is_free(self):
            self.assertEqual((postage(99), postage(100)), (0, 5))
    '''

    for path in os.environ["VOLKS_TASK_FILES"].splitlines():
        if path == "shop/shipping.py":
            if "CODER_PID_FILE" in os.environ:
                Path(os.environ["CODER_PID_FILE"]).write_text(str(os.getpid()))
                time.sleep(600)
            Path(path).write_text(CODE)
        elif path.startswith("tests/") and "shipping" in path:
            Path(path).write_text(TEST)
    """

# Where the recording is made. The tests put their own folder in its place.
RECORDED_IN = "/tmp/volks-release"
