"""Baskets from lines and from rows of a table, the slow way."""


def baskets_of_log(lines):
    """From (invoice, item, quantity) to each invoice's items."""
    baskets = {}
    for invoice, item, quantity in lines:
        if quantity > 0:
            baskets.setdefault(invoice, set()).add(item)
    return baskets


def interval(number, cuts):
    """The ends of the interval that holds a number; None for an open end."""
    return (
        max((cut for cut in cuts if cut < number), default=None),
        min((cut for cut in cuts if cut >= number), default=None),
    )
