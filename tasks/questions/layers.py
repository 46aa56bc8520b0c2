"""The encoders' layers. Padding changes nothing that they compute for real positions."""

import torch
from torch import Tensor, nn

# Leaves no weight after a softmax, and unlike minus infinity never turns into NaN.
NEVER = -1e9


class GraphLayer(nn.Module):
    """An attention-weighted graph convolution: equations 2 to 4 of Huang et al. (2021)."""

    def __init__(self, width: int, edge_size: int) -> None:
        super().__init__()
        # W0 [h_i; h_j] + b0 in halves, so that each node is projected once, not once an edge.
        self.node = nn.Linear(width, edge_size)
        self.neighbour = nn.Linear(width, edge_size, bias=False)
        self.score = nn.Linear(edge_size, 1, bias=False)
        self.message = nn.Linear(width, width)

    def forward(self, states: Tensor, edges: Tensor) -> Tensor:
        count, length, _ = states.shape
        nodes, neighbours = edges[0] * length + edges[1:]
        own = self.node(states).flatten(0, 1).index_select(0, nodes)
        other = self.neighbour(states).flatten(0, 1).index_select(0, neighbours)
        scores = self.score(torch.relu(own + other)).squeeze(1)
        dense = scores.new_full((count * length * length,), NEVER)
        dense = dense.scatter(0, nodes * length + edges[2], scores).view(count, length, length)
        weights = dense.softmax(-1) * (dense > NEVER / 2)
        return torch.relu(states + weights @ self.message(states))


class BiLstm(nn.Module):
    """Turns each row round by its own length, which is quicker than packing on a CPU."""

    def __init__(self, width: int, size: int) -> None:
        super().__init__()
        self.onward = nn.LSTM(width, size, batch_first=True)
        self.backward = nn.LSTM(width, size, batch_first=True)

    def forward(self, inputs: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """Every position's state, and the two directions' last states."""
        count, length = mask.shape
        positions = torch.arange(length, device=mask.device)
        starts = torch.arange(count, device=mask.device)[:, None] * length
        turned = starts + torch.where(mask, mask.sum(1, keepdim=True) - 1 - positions, positions)

        def turn(rows: Tensor) -> Tensor:
            return rows.flatten(0, 1).index_select(0, turned.flatten()).view(count, length, -1)

        onward, backward = self.onward(inputs)[0], turn(self.backward(turn(inputs))[0])
        last = torch.cat([onward.flatten(0, 1).index_select(0, turned[:, 0]), backward[:, 0]], -1)
        return torch.cat([onward, backward], -1), last
