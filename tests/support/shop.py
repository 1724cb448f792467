"""A small shop, for tests of intents and plans."""

SHOP = {
    "shop/__init__.py": "from shop.prices import add_tax\n",
    "shop/prices.py": """
        RATE = 0.2


        def add_tax(amount, rate=RATE):
            return amount * (1 + rate)


        def _round_cents(amount):
            return round(amount, 2)


        def forgotten():
            return None
        """,
    "shop/cart.py": """
        from shop.prices import _round_cents, add_tax


        class Cart:
            def __init__(self, owner):
                self.items = []

            def total(self):
                subtotal = sum(self.items)
                return _round_cents(add_tax(subtotal))

            def describe(self):
                return "cart"


        class GiftCart(Cart):
            def total(self):
                return 0
        """,
    "shop/invoice.py": """
        from shop.prices import add_tax


        def bill(amount):
            return add_tax(amount, rate=0.1)


        def describe():
            return "invoice"
        """,
    "shop/checkout.py": "from shop.invoice import bill\n\n\ndef pay(amount):\n    return bill(amount)\n",
    "tests/test_prices.py": "from shop.prices import add_tax\n\n\ndef test_tax():\n    assert add_tax(10) == 12\n",
    "web/banner.kt": "fun showBanner() {}\n",
    "docs/specs/gift-cards.md": "# Gift cards\n",
}


def codes(report):
    return [warning.code for warning in report.warnings]


def steps(report):
    """Each task as (agent, step, files), in the order of their ids."""
    tasks = sorted(report.plan.tasks, key=lambda task: int(task.task_id[1:]))
    return [(task.agent_type, task.step, task.target_files) for task in tasks]
