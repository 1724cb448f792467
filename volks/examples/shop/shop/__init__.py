from shop.pricing import Line, calc_total

__all__ = ["Line", "calc_total"]
