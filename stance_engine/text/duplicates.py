"""Finding near copies by MinHash with banding, in time that grows with the number of texts.

Joining every similar pair would let a chain of texts tie unrelated campaigns together. So a cluster has a
centre, which holds in each slot the commonest value among its members, and so sketches the letter that they
were copied from. Clusters merge if their centres are alike, and a text stays only if it is like its centre.
"""

from collections.abc import Iterable
from functools import reduce
from itertools import chain, islice

import numpy as np
from rensa import RMinHash

from stance_engine.text.shingles import shingles

SLOTS = 128
# Raise the first number when `shingles` or the signatures change, and stored ones are made again.
SCHEME = f"1/{RMinHash.ALGORITHM_VERSION}"
# The least Jaccard similarity of two centres that merge; of a text to its centre; and of a cluster's texts on
# average, as a centre that is only a stock paragraph draws in texts that each share little with it.
MERGE, _MEMBER, MEAN = 0.375, 0.3, 0.45
_STRICTER = 0.07
# Texts that have no partner even this alike take no part after the first round.
_HOPELESS = 0.25
_BAND, _SIGNED_AT_ONCE = 3, 200
# So many signatures fit in the processor's cache, where turning rows into columns is several times as fast.
_TURNED_AT_ONCE = 512
_SAMPLE, _FEWEST_UNRELATED, _SURELY_ALIKE = 2000, 50, 0.5
_ROUNDS, _PASSES, _VOTERS, _BLOCK = 10, 4, 31, 4000


def signatures(texts: Iterable[tuple[str, str]]) -> np.ndarray:
    """A row for each body and context. One byte a slot is enough: two agree by chance once in 256 times."""
    rows, sets = [], (shingles(body, context) for body, context in texts)
    while some := list(islice(sets, _SIGNED_AT_ONCE)):
        rows += RMinHash.digests_from_token_sets(some, SLOTS, 1)
    values = np.fromiter(chain.from_iterable(rows), np.uint32, len(rows) * SLOTS)
    return values.astype(np.uint8).reshape(-1, SLOTS)


def firsts(signed: np.ndarray, merge: float = MERGE, mean: float = MEAN) -> np.ndarray:
    """For each text, the place of the first text of its cluster, which is its own if it is alone."""
    places = np.arange(len(signed))
    cluster, left, usual = places.copy(), places, _usual_likeness(signed)
    merge, member = (least + (1 - least) * usual for least in (merge, _MEMBER))
    # Those that a centre turns away may still be copies of each other.
    for _ in range(_PASSES):
        part = signed if left is places else signed[left]
        heads, centres = _clusters(part, merge)
        likeness = _alike(part, np.arange(len(left)), centres, heads)
        sound = np.bincount(heads, likeness - mean) >= 0
        close = (likeness >= member) & sound[heads]
        _, first, which = np.unique(heads[close], return_index=True, return_inverse=True)
        cluster[left[close]] = left[close][first][which]
        left, merge = left[~close], merge + _STRICTER
    return cluster


def _usual_likeness(signed: np.ndarray) -> float:
    """What one pair in ten of unrelated texts reaches. Where stock phrases abound, a copy must share more."""
    sample = signed[_shuffled(signed, _SAMPLE)]
    heads, centres = _clusters(sample, _SURELY_ALIKE)
    unrelated, sizes = np.unique(heads, return_counts=True)
    # The strays of a large campaign are not unrelated.
    for large in unrelated[sizes > len(sample) / 20]:
        unrelated = unrelated[_alike(sample, unrelated, centres, np.full(len(unrelated), large)) < _HOPELESS]
    if len(unrelated) < _FEWEST_UNRELATED:
        return 0.0
    others = np.concatenate([np.roll(unrelated, turn) for turn in range(1, 21)])
    return float(np.quantile(_alike(sample, np.tile(unrelated, 20), sample, others), 0.9))


def _shuffled(signed: np.ndarray, limit: int) -> np.ndarray:
    """The first places by signature, which is as good as random, whatever the order of import."""
    keys = np.ascontiguousarray(signed[:, -8:]).view("<u8")[:, 0]
    chosen = (
        np.flatnonzero(keys <= np.partition(keys, limit)[limit])
        if limit < len(keys)
        else np.arange(len(keys))
    )
    return chosen[np.argsort(keys[chosen], kind="stable")[:limit]]


def _clusters(signed: np.ndarray, merge: float) -> tuple[np.ndarray, np.ndarray]:
    """Each text's head, and a matrix that has each cluster's centre in its head's row."""
    heads, centres = np.arange(len(signed)), signed.copy()
    active = _shuffled(signed, len(signed))
    for turn in range(_ROUNDS):
        active = active[np.argsort(-np.bincount(heads, minlength=len(heads))[active], kind="stable")]
        partners, hopeful = _partners(centres, active, merge, turn)
        while not np.array_equal(partners, partners[partners]):
            partners = partners[partners]
        joins = (active[partners] != active) & (_alike(centres, active, centres, active[partners]) >= merge)
        if not joins.any():
            break
        moved = np.arange(len(heads))
        moved[active[joins]] = active[partners[joins]]
        heads = moved[heads]
        _recentre(signed, heads, np.unique(active[partners[joins]]), centres)
        active = active[hopeful & ~joins]
    return heads, centres


def _partners(
    every: np.ndarray, active: np.ndarray, merge: float, turn: int
) -> tuple[np.ndarray, np.ndarray]:
    """For each active centre, the first that is like it, and whether any comes near.

    Each is compared with only the first of those that share a band with it, so a bucket of any size is cheap.
    """
    partners, hopeful = np.arange(len(active), dtype=np.int32), np.zeros(len(active), bool)
    slots = np.empty((SLOTS, len(active)), np.uint8)
    for start in range(0, len(active), _TURNED_AT_ONCE):
        block = slice(start, start + _TURNED_AT_ONCE)
        slots[:, block] = every.take(active[block], 0).T
    order = np.random.default_rng(turn).permutation(SLOTS)
    for band in order[: SLOTS - SLOTS % _BAND].reshape(-1, _BAND):
        tried, first = _sharing(slots[band])
        earlier = first < partners[tried]
        tried, first = tried[earlier], first[earlier]
        likeness = _alike(every, active[tried], every, active[first])
        near, alike = likeness >= _HOPELESS, likeness >= merge
        hopeful[tried[near]] = hopeful[first[near]] = True
        partners[tried[alike]] = first[alike]
    return partners, hopeful


def _sharing(band: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The places whose column of these slots has come before, and the first place that has each."""
    # A key and its place are the halves of one number, as NumPy sorts numbers much faster than it ranks them.
    halves = np.empty((band.shape[1], 2), "<u4")
    halves[:, 0] = np.arange(len(halves), dtype=np.uint32)
    halves[:, 1] = reduce(lambda key, slot: key << 8 | slot, band[1:], band[0].astype(np.uint32))
    halves.view("<u8")[:, 0].sort()
    places, keys = halves.T
    again = np.flatnonzero(keys[1:] == keys[:-1])
    starts = again.copy()
    starts[1:] *= again[1:] > again[:-1] + 1
    return places[again + 1], places[np.maximum.accumulate(starts)]


def _alike(left: np.ndarray, left_rows: np.ndarray, right: np.ndarray, right_rows: np.ndarray) -> np.ndarray:
    """The estimated Jaccard similarity of each pair of rows."""
    agreeing = np.zeros(len(left_rows), np.uint8)
    for start in range(0, len(left_rows), _BLOCK):
        block = slice(start, start + _BLOCK)
        same = left.take(left_rows[block], 0) == right.take(right_rows[block], 0)
        agreeing[block] = np.einsum("ij->i", np.bitwise_count(same.view(np.uint64)))
    return agreeing / SLOTS


def _recentre(signed: np.ndarray, heads: np.ndarray, grown: np.ndarray, centres: np.ndarray) -> None:
    """Some members, spread evenly over each cluster, vote on each slot. Two cannot outvote each other."""
    members = np.flatnonzero(np.isin(heads, grown))
    members = members[np.lexsort((signed[members, 1], signed[members, 0], heads[members]))]
    _, starts, sizes = np.unique(heads[members], return_index=True, return_counts=True)
    voters = np.minimum(sizes, _VOTERS)
    for count in np.unique(voters[voters > 2]):
        chosen = np.flatnonzero(voters == count)
        for some in np.array_split(chosen, len(chosen) * count // _BLOCK + 1):
            votes = signed[members[starts[some, None] + np.arange(count) * sizes[some, None] // count]]
            support = np.zeros(votes.shape, np.uint8)
            for voter in range(count):
                support += votes == votes[:, voter, None]
            centres[grown[some]] = np.take_along_axis(votes, support.argmax(1)[:, None], 1)[:, 0]
