"""One round of a beam search over conjunctions, in the layout of `covers`, positives first.

A candidate's rank is a row of numbers, and the lexicographically smaller row is the better: its
standing and its merit, both negated, its length, and its conditions in ascending order.
"""

import numpy as np

from dmkit.kernels.compiler import inlined, kernel
from dmkit.kernels.covers import Grid, count_by_cell, count_common, fingerprint, intersect, rounded

Members = tuple[np.ndarray, np.ndarray, np.ndarray]  # Ranks, covers and fingerprints.
STANDING, MERIT, LENGTH, CONDITIONS = 0, 1, 2, 3
HITS, SIZE, WEIGHTED_HITS, WEIGHTED_SIZE = 0, 1, 2, 3
ABOVE = -1.0  # The negated standing of a candidate whose confidence is above the prior.
_WORDS_A_CELL, _SETUP_WORDS = 4, 16  # What counting costs, in words intersected.
_NOISE = 1e-12  # Sums of weights are inexact, so a WRAcc this small is 0.


@kernel
def count_extensions(
    sets: np.ndarray,
    grid: Grid,
    beam: Members,
    covering: tuple[np.ndarray, np.ndarray],
    memory: tuple[np.ndarray, np.ndarray],
    limits: tuple[int, int],
    pooled: bool,
    stop: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Every way to narrow a member of `beam` by a condition, and its counts.

    A candidate is a member × `len(sets)` + a condition; with `pooled`, also the last condition,
    which leaves the member as it is. `covering` partitions the positives into row sets, and has
    the weight of each. `limits` are the fewest positives and the most conditions.

    Members recur from rule to rule, and only the weights change. So `memory` has slots, each with
    a member's fingerprint, and the positives and negatives of its extensions.
    """
    (ranks, covers, prints), (groups, weights), (min_count, longest) = beam, covering, limits
    room, found = len(covers) * len(sets), 0
    candidates, counts = np.empty(room, np.int64), np.empty((4, room))
    part, below = np.empty((1, sets.shape[1]), np.uint64), np.empty(grid[1] + 1, np.int32)
    tally, weighted, everything = np.empty(len(sets), np.int32), np.empty(len(sets)), len(sets) - 1
    for parent in range(len(covers)):
        if stop[0]:
            break
        slot = prints[parent] % len(memory[0])
        is_new, memory[0][slot] = memory[0][slot] != prints[parent], prints[parent]
        hits, misses = memory[1][slot, 0], memory[1][slot, 1]
        for condition in range(len(sets)):
            hits[condition], weighted[condition] = 0 if is_new else hits[condition], 0
        for group in range(len(groups)):
            if not is_new and not weights[group]:
                continue
            for word in range(groups.shape[1]):
                part[0, word] = covers[parent, word] & groups[group, word]
            _tally(sets, grid, part, 0, 0, groups.shape[1], below, tally)
            for condition in range(len(sets)):
                hits[condition] += tally[condition] * is_new
                weighted[condition] += tally[condition] * weights[group]
        if is_new:
            _tally(sets, grid, covers, parent, groups.shape[1], sets.shape[1], below, misses)
        for condition in range(len(sets)):
            size = hits[condition] + misses[condition]
            if condition == everything:
                is_allowed = pooled and ranks[parent, LENGTH] > 0
            else:
                narrows = size < hits[everything] + misses[everything]
                is_allowed = narrows and ranks[parent, LENGTH] < longest
            if is_allowed and hits[condition] >= min_count and weighted[condition] > 0:
                candidates[found] = parent * len(sets) + condition
                counts[HITS, found], counts[SIZE, found] = hits[condition], size
                counts[WEIGHTED_HITS, found] = weighted[condition]
                counts[WEIGHTED_SIZE, found] = weighted[condition] + misses[condition]
                found += 1
    return candidates[:found], counts


@inlined
def _tally(
    sets: np.ndarray,
    grid: Grid,
    covers: np.ndarray,
    i: int,
    start: int,
    end: int,
    below: np.ndarray,
    out: np.ndarray,
) -> None:
    """A few rows are counted sooner one by one, and many as bits."""
    cells = count_common(covers, i, covers, i, start, end) * grid[0].shape[1]
    if cells * _WORDS_A_CELL < len(sets) * (end - start + _SETUP_WORDS):
        count_by_cell(grid, covers, i, start, end, below, out)
    else:
        for condition in range(len(sets)):
            out[condition] = count_common(covers, i, sets, condition, start, end)


@kernel
def select_beam(
    sets: np.ndarray,
    positive_words: int,
    beam: Members,
    extensions: tuple[np.ndarray, np.ndarray],
    merits: np.ndarray,
    totals: tuple[float, float, float, float],
    width: int,
    relevant_only: bool,
    taken: np.ndarray,
    stop: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, int]:
    """The best `width` candidates with distinct covers, each without implied conditions.

    `totals` are the counts of the whole data. Returns the ranks, covers, fingerprints and places
    among the candidates, and which of them is the best that is above the prior and whose
    fingerprint is not `taken`, or −1. That may be a further one, at `width`.
    """
    candidates, counts = extensions
    ranks = _ranks(beam[0], len(sets), candidates)
    _judge(ranks, counts, merits, totals)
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
        prints[kept], chosen[kept] = mark, best
        kept += 1
    return kept_ranks[:kept], covers[:kept], prints[:kept], chosen[:kept], winner


@inlined
def _judge(
    ranks: np.ndarray,
    counts: np.ndarray,
    merits: np.ndarray,
    totals: tuple[float, float, float, float],
) -> None:
    """Candidates above the prior come first, by merit.

    The others follow by WRAcc: they may lead somewhere, and a two-sided measure would put the
    least promising of them first.
    """
    prior, noise = totals[WEIGHTED_HITS] / totals[WEIGHTED_SIZE], _NOISE * totals[WEIGHTED_SIZE]
    for i in range(len(ranks)):
        excess = counts[WEIGHTED_HITS, i] - counts[WEIGHTED_SIZE, i] * prior
        beats_base_rate = counts[HITS, i] * totals[SIZE] > counts[SIZE, i] * totals[HITS]
        if excess > noise and beats_base_rate and not np.isnan(merits[i]):
            ranks[i, STANDING], ranks[i, MERIT] = ABOVE, -rounded(merits[i])
        elif excess < -noise:
            ranks[i, STANDING] = -rounded(excess)


@inlined
def _ranks(parents: np.ndarray, conditions: int, candidates: np.ndarray) -> np.ndarray:
    longest = 0
    for parent in range(len(parents)):
        longest = max(longest, int(parents[parent, LENGTH]))
    ranks = np.zeros((len(candidates), CONDITIONS + longest + 1))
    for i in range(len(candidates)):
        parent, condition = divmod(candidates[i], conditions)
        length, added = int(parents[parent, LENGTH]), condition < conditions - 1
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
