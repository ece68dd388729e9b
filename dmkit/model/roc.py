"""Geometry in ROC space."""

from collections.abc import Iterable

Point = tuple[float, float]


def upper_hull(points: Iterable[Point], corner: Point) -> list[Point]:
    """The upper convex hull of some points, from the origin to `corner`.

    >>> upper_hull([(1, 3), (2, 2)], (4, 4))
    [(0, 0), (1, 3), (4, 4)]
    """
    hull: list[Point] = []
    for x, y in sorted({(0, 0), corner, *points}):
        while len(hull) > 1:
            (x0, y0), (x1, y1) = hull[-2:]
            if (x1 - x0) * (y - y0) < (y1 - y0) * (x - x0):
                break
            hull.pop()
        hull.append((x, y))
    return hull
