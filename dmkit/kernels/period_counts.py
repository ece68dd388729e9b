"""Counts many patterns over few items on a block of rows, sharing the work on common prefixes."""

import numpy as np

from dmkit.kernels.compiler import kernel
from dmkit.kernels.lanes import BLOCK, intersect

EVERY_ROW, FIRST_SLOT = 0, 3
_PREFIX, _SCRAP = 1, 2
UNUSED = _SCRAP


@kernel
def count_extensions(
    codes: np.ndarray,
    offsets: np.ndarray,
    slots: np.ndarray,
    patterns: np.ndarray,
    counts: np.ndarray,
    stop: np.ndarray,
) -> None:
    """Add the rows that hold each pattern to `counts[-1]`, and its prefix to any `counts[0]`.

    A pattern is a row of slots, which are where its items' bits stand, and its prefix is all but
    the last. `slots` has the slot of each code.
    """
    rows, last = len(offsets) - 1, patterns.shape[1] - 1
    width = -(-rows // (32 * BLOCK)) * BLOCK
    words = np.zeros((max(slots.max(), FIRST_SLOT) + 1) * width, np.uint32)
    for row in range(rows):
        word, bit = row // 32, np.uint32(1 << row % 32)
        words[EVERY_ROW * width + word] |= bit
        for place in range(offsets[row], offsets[row + 1]):
            words[np.uint64(slots[np.uint32(codes[np.uint64(place)])] * width + word)] |= bit
    prefix, held = _PREFIX * width, 0
    for pattern in range(len(patterns)):
        is_new = pattern == 0
        for place in range(last):
            is_new |= patterns[pattern, place] != patterns[pattern - 1, place]
        if is_new:
            if stop[0]:
                return
            source = patterns[pattern, 0] * width
            for place in range(min(1, last - 1), last):
                held = intersect(words, source, patterns[pattern, place] * width, prefix, width)
                source = prefix
        if held:
            extension = patterns[pattern, last] * width
            counts[-1, pattern] += intersect(words, prefix, extension, _SCRAP * width, width)
            if len(counts) > 1:
                counts[0, pattern] += held
