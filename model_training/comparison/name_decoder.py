"""A GRU with additive attention, which writes a name from an encoder's states."""

import torch
from torch import nn

from model_training.comparison.encoders import mean_pooled


class NameDecoder(nn.Module):
    def __init__(self, vocabulary_size: int, size: int) -> None:
        super().__init__()
        self.embeddings, self.cell = nn.Embedding(vocabulary_size, size), nn.GRUCell(2 * size, size)
        self.norm, self.key, self.query = nn.LayerNorm(size), nn.Linear(size, size), nn.Linear(size, size)
        self.energy, self.mix = nn.Linear(size, 1), nn.Linear(2 * size, size)
        self.out = nn.Linear(size, vocabulary_size)

    def forward(
        self, states: torch.Tensor, mask: torch.Tensor, is_name: torch.Tensor, given: torch.Tensor, steps: int
    ) -> torch.Tensor:
        """Logits for each step. Past the tokens that are given, it reads its own best guess."""
        states = self.norm(states)
        keys, hidden = self.key(states), mean_pooled(states, is_name).tanh()
        logits: list[torch.Tensor] = []
        for step in range(steps):
            energies = self.energy((keys + self.query(hidden)[:, None]).tanh())[..., 0]
            context = (energies.masked_fill(mask == 0, -torch.inf).softmax(1)[:, None] @ states)[:, 0]
            previous = given[:, step] if step < given.shape[1] else logits[-1].argmax(1)
            hidden = self.cell(torch.cat([self.embeddings(previous), context], 1), hidden)
            logits.append(self.out(self.mix(torch.cat([hidden, context], 1))))
        return torch.stack(logits, 1)
