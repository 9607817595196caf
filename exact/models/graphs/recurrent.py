"""Recurrent cells, unrolled over their sequence. Their gates stand in ONNX's order."""

from dataclasses import dataclass
from operator import itemgetter
from typing import Any

import numpy as np

from cubecut.exact.models.graphs import blocks
from cubecut.exact.models.graphs import tensors as t
from cubecut.exact.models.graphs.tensors import Tensor


@dataclass(frozen=True)
class RecurrentCell:
    """`W` and `input_bias` are for the input at each step, `R` and `state_bias` for the state."""

    kind: str
    W: Any
    R: Any
    input_bias: Any
    state_bias: Any
    activation: str = "tanh"
    """Of a plain RNN."""
    resets_sums: bool = False
    """A GRU's reset gate scales the sums of its state, and not the state itself."""

    def unrolled(self, x: Tensor, state: Any, memory: Any) -> list[Any]:
        """All states along the first axis, the last of them, and the last memory of an LSTM."""
        states = []
        x.graph.cell = f"cell {len(x.graph.drafts)}"
        for position in range(x.shape[0]):
            state, memory = self._step(x.arranged(itemgetter(position)), state, memory)
            states.append(state)
        x.graph.cell = None
        every = t.rearranged(states, lambda *places: np.stack(places))
        return [every, state, memory] if self.kind == "LSTM" else [every, state]

    def _step(self, x: Tensor, state: Any, memory: Any) -> tuple[Tensor, Any]:
        def gate(number: int, activation: str = "sigmoid") -> Tensor:
            return t.activation(t.add(*self._sums(number, x, state)), activation)

        if self.kind == "RNN":
            return gate(0, self.activation), memory
        if self.kind == "LSTM":
            memory = t.add(t.multiply(gate(2), memory), t.multiply(gate(0), gate(3, "tanh")))
            return t.multiply(gate(1), t.activation(memory, "tanh")), memory
        if self.resets_sums:
            new, old = self._sums(2, x, state)
            old = t.multiply(gate(1), old)
        else:
            new, old = self._sums(2, x, t.multiply(gate(1), state))
        return blocks.chosen(gate(0), state, t.activation(t.add(new, old), "tanh")), memory

    def _sums(self, gate: int, x: Tensor, state: Any) -> tuple[Tensor, Any]:
        """What the input adds to that gate, and what the state does."""
        width = self.R.shape[1]
        rows = slice(gate * width, (gate + 1) * width)
        of_input = blocks.dense(x, self.W[rows], self.input_bias[rows])
        R, bias = self.R[rows], self.state_bias[rows]
        if not isinstance(state, np.ndarray):
            return of_input, blocks.dense(state, R, bias)
        if not state.any():
            return of_input, bias
        return of_input, t.exactly(state) @ t.exactly(R.T) + t.exactly(bias)
