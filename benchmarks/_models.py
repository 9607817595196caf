"""Transformers to verify."""

import numpy as np
import torch
from _measure import ROOT
from _suite import FOLDER
from torch import nn

TOYS = ROOT / "examples" / "data" / "toys"
PRIME = 113


class MajorityOfNine(nn.Module):
    def __init__(self):
        super().__init__()
        weights = np.load(TOYS / "majority9-transformer.npz")
        self.e, self.o = nn.Embedding(2, 16), nn.Linear(16, 1)
        self.p = nn.Parameter(torch.zeros(weights["p"].shape))
        self.t = nn.TransformerEncoderLayer(16, 2, 32, 0.0, batch_first=True)
        self.load_state_dict({key: torch.tensor(weights[key]) for key in weights})

    def forward(self, tokens):
        return self.o(self.t(self.e(tokens) + self.p).mean(1))


class ModularAdder(nn.Module):
    """Of the shape in Nanda et al. (arXiv:2301.05217). It reads a, b and "=", with no norms."""

    def __init__(self):
        super().__init__()
        self.embed, self.unembed = nn.Embedding(PRIME + 1, 128), nn.Linear(128, PRIME, bias=False)
        self.places = nn.Parameter(torch.randn(3, 128) / 10)
        self.attention = nn.MultiheadAttention(128, 4, bias=False, batch_first=True)
        self.mlp = nn.Sequential(nn.Linear(128, 512), nn.ReLU(), nn.Linear(512, 128))

    def forward(self, tokens):
        equals = torch.full_like(tokens[:, :1], PRIME)
        x = self.embed(torch.cat([tokens, equals], dim=1)) + self.places
        last = x[:, -1:] + self.attention(x[:, -1:], x, x, need_weights=False)[0]
        return self.unembed(last + self.mlp(last))[:, 0]


def modular_adder():
    """Trained on all pairs until it has them right, and kept in build/."""
    torch.manual_seed(0)
    model, path = ModularAdder(), FOLDER / "adder.pt"
    if path.exists():
        model.load_state_dict(torch.load(path, weights_only=True))
        return model.eval()
    pairs = torch.cartesian_prod(torch.arange(PRIME), torch.arange(PRIME))
    sums = pairs.sum(dim=1) % PRIME
    optimizer = torch.optim.AdamW(model.parameters(), 0.002, weight_decay=0.5)
    while (model(pairs).argmax(dim=1) != sums).any():
        for batch in torch.randint(len(pairs), (100, 256)):
            optimizer.zero_grad()
            nn.functional.cross_entropy(model(pairs[batch]), sums[batch]).backward()
            optimizer.step()
    torch.save(model.state_dict(), path)
    return model.eval()
