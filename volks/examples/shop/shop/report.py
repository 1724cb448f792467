from shop import calc_total as total_of


def revenue(orders):
    return sum(map(total_of, orders))
