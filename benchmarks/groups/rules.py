"""Association rules, from baskets to a table with support, confidence and lift."""

from benchmarks.baskets import dmkit, pyfim, rusket
from benchmarks.jobs import Job

_ONE = [
    ("chess", 1918, 0.8, 1_812_417),
    ("mushroom", 1625, 0.8, 356_907),
    ("retail", 12, 0.3, 157_354),
    ("T10I4D100K", 50, 0.3, 139_809),
    ("groceries", 3, 0.3, 446_746),
]
_ANY = [
    ("chess", 2397, 0.8, 2_215_019),
    ("mushroom", 1800, 0.8, 731_989),
    ("retail", 12, 0.3, 293_860),
    ("groceries", 3, 0.3, 1_049_834),
]
_PYFIM = {"target": "r", "mode": "o", "zmin": 2, "report": "acl"}

JOBS = [
    Job(
        "rules, one consequent",
        f"{name}@{count}",
        dmkit("rules", name, count, min_confidence=confidence),
        [pyfim(by, name, count, conf=100 * confidence, **_PYFIM) for by in ("fpgrowth", "eclat")],
        goal=2,
        answer=answer,
        mean_goal=4,
        memory_goal=0.5,
        scales=True,
    )
    for name, count, confidence, answer in _ONE
] + [
    Job(
        "rules, any consequent",
        f"{name}@{count}",
        dmkit("rules", name, count, min_confidence=confidence, max_consequent=None),
        [rusket(name, count, confidence)],
        goal=15,
        answer=answer,
        memory_goal=0.5,
        scales=True,
    )
    for name, count, confidence, answer in _ANY
]
