"""One round of a beam search over conjunctions, in the layout of `covers`, positives first.

A candidate's rank is a row of numbers, and the lexicographically smaller row is the better: its
standing and its merit, both negated, its length, and its conditions in ascending order.
"""

import numpy as np

from dmkit.kernels.compiler import inlined, kernel
from dmkit.kernels.covers import count_common, fingerprint, intersect, rounded

STANDING, MERIT, LENGTH, CONDITIONS = 0, 1, 2, 3
ABOVE = -1.0  # The negated standing of a candidate whose confidence is above the prior.


@kernel
def count_extensions(
    sets: np.ndarray, covers: np.ndarray, groups: np.ndarray, weights: np.ndarray, stop: np.ndarray
) -> np.ndarray:
    """The positives, their weight and the negatives in each cover with each condition added.

    `groups` partitions the positives into row sets of one weight each.
    """
    counts = np.zeros((3, len(covers), len(sets)))
    parts, part_weights = np.empty(groups.shape, np.uint64), np.empty(len(groups))
    positive_words, words = groups.shape[1], sets.shape[1]
    for parent in range(len(covers)):
        if stop[0]:
            break
        used = 0
        for group in range(len(groups)):
            if count_common(covers, parent, groups, group, 0, positive_words):
                intersect(covers, parent, groups, group, parts, used)
                part_weights[used] = weights[group]
                used += 1
        for condition in range(len(sets)):
            hits, weight = 0, 0.0
            for part in range(used):
                found = count_common(parts, part, sets, condition, 0, positive_words)
                hits += found
                weight += found * part_weights[part]
            counts[0, parent, condition], counts[1, parent, condition] = hits, weight
            if hits:
                misses = count_common(covers, parent, sets, condition, positive_words, words)
                counts[2, parent, condition] = misses
    return counts


@kernel
def select_beam(
    sets: np.ndarray,
    positive_words: int,
    beam: tuple[np.ndarray, np.ndarray],
    candidates: np.ndarray,
    standings: np.ndarray,
    merits: np.ndarray,
    width: int,
    relevant_only: bool,
    taken: np.ndarray,
    stop: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, int]:
    """The best `width` candidates with distinct covers, each without implied conditions.

    A candidate is a member of `beam` (ranks and covers) × `len(sets)` + a condition. Returns their
    ranks, covers, fingerprints and candidates, and the place of the best that is above the prior
    and whose fingerprint is not `taken`, or −1. That one may be a further one, at `width`.
    """
    ranks = _ranks(beam[0], len(sets), candidates, standings, merits)
    heap, waiting = np.arange(len(ranks)), len(ranks)
    for i in range(waiting // 2, -1, -1):
        _sink(heap, i, waiting, ranks)
    room = min(width + 1, waiting)
    kept_ranks, covers = (
        np.empty((room, ranks.shape[1])),
        np.empty((room, sets.shape[1]), np.uint64),
    )
    prints, chosen = np.empty(room, np.int64), np.empty(room, np.int64)
    kept, winner = 0, -1
    while waiting and (kept < width or winner < 0) and not stop[0]:
        best, waiting = heap[0], waiting - 1
        heap[0] = heap[waiting]
        _sink(heap, 0, waiting, ranks)
        if kept == width and ranks[best, STANDING] != ABOVE:
            break
        parent, condition = divmod(candidates[best], len(sets))
        mark = fingerprint(beam[1], parent, sets, condition)
        if _holds(prints, kept, mark):
            continue
        intersect(beam[1], parent, sets, condition, covers, kept)
        if relevant_only and _is_irrelevant(covers, kept, positive_words):
            continue
        if winner < 0 and ranks[best, STANDING] == ABOVE and not _holds(taken, len(taken), mark):
            winner = kept
        elif kept == width:
            continue
        for column in range(ranks.shape[1]):
            kept_ranks[kept, column] = ranks[best, column]
        _drop_implied(sets, kept_ranks[kept], covers[kept])
        prints[kept], chosen[kept] = mark, candidates[best]
        kept += 1
    return kept_ranks[:kept], covers[:kept], prints[:kept], chosen[:kept], winner


@inlined
def _ranks(
    parents: np.ndarray,
    conditions: int,
    candidates: np.ndarray,
    standings: np.ndarray,
    merits: np.ndarray,
) -> np.ndarray:
    """The last condition holds everywhere, and leaves its parent as it is."""
    longest = 0
    for parent in range(len(parents)):
        longest = max(longest, int(parents[parent, LENGTH]))
    ranks = np.zeros((len(candidates), CONDITIONS + longest + 1))
    for i in range(len(candidates)):
        parent, condition = divmod(candidates[i], conditions)
        length, added = int(parents[parent, LENGTH]), condition < conditions - 1
        ranks[i, STANDING], ranks[i, MERIT] = -rounded(standings[i]), -rounded(merits[i])
        ranks[i, LENGTH] = length + added
        place = CONDITIONS
        for column in range(CONDITIONS, CONDITIONS + length):
            earlier = parents[parent, column] < condition
            ranks[i, column + 1 - earlier] = parents[parent, column]
            place += earlier
        if added:
            ranks[i, place] = condition
    return ranks


@inlined
def _precedes(ranks: np.ndarray, i: int, j: int) -> bool:
    column = 0
    while column < ranks.shape[1] - 1 and ranks[i, column] == ranks[j, column]:
        column += 1
    return ranks[i, column] < ranks[j, column]


@inlined
def _sink(heap: np.ndarray, place: int, size: int, ranks: np.ndarray) -> None:
    while 2 * place + 1 < size:
        child = 2 * place + 1
        if child + 1 < size and _precedes(ranks, heap[child + 1], heap[child]):
            child += 1
        if not _precedes(ranks, heap[child], heap[place]):
            break
        heap[place], heap[child] = heap[child], heap[place]
        place = child


@inlined
def _holds(prints: np.ndarray, size: int, mark: int) -> bool:
    found = False
    for i in range(size):
        found |= prints[i] == mark
    return found


@inlined
def _is_irrelevant(covers: np.ndarray, last: int, positive_words: int) -> bool:
    """Whether an earlier cover has all the positives of the last, and no other negatives."""
    for other in range(last):
        word = 0
        while word < positive_words and not covers[last, word] & ~covers[other, word]:
            word += 1
        if word < positive_words:
            continue
        while word < covers.shape[1] and not covers[other, word] & ~covers[last, word]:
            word += 1
        if word == covers.shape[1]:
            return True
    return False


@inlined
def _drop_implied(sets: np.ndarray, rank: np.ndarray, cover: np.ndarray) -> None:
    """From the last condition to the first, drop each that the others imply."""
    end = CONDITIONS + int(rank[LENGTH])
    for spared in range(end - 1, CONDITIONS - 1, -1):
        word, same = 0, True
        while same and word < len(cover):
            others = sets[len(sets) - 1, word]
            for column in range(CONDITIONS, end):
                if column != spared:
                    others &= sets[int(rank[column]), word]
            same = others == cover[word]
            word += 1
        if same:
            end -= 1
            for column in range(spared, end):
                rank[column] = rank[column + 1]
            rank[end] = 0
    rank[LENGTH] = end - CONDITIONS
