"""Starting attention out as a look at the neighbouring tokens.

From random weights, a model with learned positions spends millions of tokens predicting word frequencies
before it finds out what is next to what. Here a few channels start as waves of the position, and each head's
query is its key turned by a step or three. Everything is still trained.
"""

from collections.abc import Iterator
from itertools import cycle

import torch

_CHANNELS, _AMPLITUDE = 16, 3
_FREQUENCIES = 1.5 / 30 ** torch.linspace(0, 1, _CHANNELS // 2 + 1)[:-1]
_STEPS = (-1, 1, -2, 2, -1, 1, -3, 3)


@torch.no_grad()
def attend_to_neighbours(model: torch.nn.Module, words: torch.Tensor, head_size: int) -> None:
    """A model without learned positions is left as it is."""
    tables = {name.split(".")[-2]: each for name, each in model.named_parameters() if "." in name}
    positions = tables.get("position_embeddings")
    if positions is None or head_size < _CHANNELS or positions.shape[1] <= _CHANNELS:
        return
    angles = torch.arange(len(positions))[:, None] * _FREQUENCIES
    positions.zero_()[:, :_CHANNELS] = torch.cat([angles.sin(), angles.cos()], 1) * _AMPLITUDE * words.std()
    words[:, :_CHANNELS] = 0
    tables.get("token_type_embeddings", torch.empty(0)).zero_()
    for query, key in _projections(model):
        for first, step in zip(range(0, len(query), head_size), cycle(_STEPS)):
            cos, sin = (torch.diag(each(_FREQUENCIES * step)) for each in (torch.cos, torch.sin))
            block = slice(first, first + _CHANNELS), slice(_CHANNELS)
            query[block] = torch.cat([torch.cat([cos, sin], 1), torch.cat([-sin, cos], 1)])
            key[block] = torch.eye(_CHANNELS)


def _projections(model: torch.nn.Module) -> Iterator[tuple[torch.Tensor, ...]]:
    for module in model.modules():
        if isinstance(module, torch.nn.MultiheadAttention):
            yield module.in_proj_weight.chunk(3)[:2]
        elif hasattr(module, "query"):
            yield module.get_parameter("query.weight"), module.get_parameter("key.weight")
