from shop import pricing


def invoice(lines):
    rows = [f"{line.quantity} x {line.item}" for line in lines]
    return "\n".join([*rows, f"Total: {pricing.calc_total(lines) / 100:.2f}"])
