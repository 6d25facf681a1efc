"""Sequences of different lengths, laid end to end.

Nearly all of an encoder's time goes to linear layers, which treat every token alike. So tokens stay packed,
as one `[tokens, width]` matrix, and are padded only for attention.
"""

from collections.abc import Iterator, Sequence

import torch
from torch import Tensor


class Packing:
    """Where each sequence of a batch lies in the packed matrix."""

    def __init__(self, lengths: Sequence[int], device: torch.device) -> None:
        self.lengths = list(lengths)
        self.count = len(lengths)
        self.longest = max(lengths)
        sizes = torch.tensor(self.lengths)
        steps = torch.arange(self.longest)
        starts = sizes.cumsum(0) - sizes
        real = steps < sizes[:, None]
        self.starts = starts.to(device)
        self.positions = steps.expand_as(real)[real].to(device)
        # Added to attention scores. Padding repeats a real token, so it is finite and this hides it.
        self.padding_bias = torch.zeros(real.shape).masked_fill(~real, -torch.inf).to(device)
        self._padded_rows = (starts[:, None] + steps * real).flatten().to(device)
        self._real_rows = real.flatten().nonzero()[:, 0].to(device)

    def pad(self, packed: Tensor) -> Tensor:
        """`[tokens, width]` to `[count * longest, width]`."""
        return packed.index_select(0, self._padded_rows)

    def unpad(self, padded: Tensor) -> Tensor:
        return padded.index_select(0, self._real_rows)


def batches_by_length(lengths: Sequence[int], tokens: int) -> Iterator[list[int]]:
    """Indexes, shortest first, in batches that hold about `tokens` tokens once padded."""
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and (len(batch) + 1) * lengths[index] > tokens:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch
