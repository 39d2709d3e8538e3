"""The layers of the sequence model. Each returns its output and the function that carries a gradient back.

That function takes the loss's gradient by the output, adds the gradients of the layer's own weights to
`gradients`, and returns those of its inputs.
"""

from collections.abc import Callable

import numpy as np

from recommender.engine.adam import Weights
from recommender.engine.data import Floats

Back = Callable[[Floats, Weights], Floats]
BackToTwo = Callable[[Floats, Weights], tuple[Floats, Floats]]


@np.errstate(over="ignore")  # 1 / ∞ is the right answer
def sigmoid(x: Floats, out: Floats | None = None) -> Floats:
    out = np.negative(x, out=out)
    np.exp(out, out=out)
    out += 1
    return np.divide(1, out, out=out)


def softmax(x: Floats, axis: int = -1) -> Floats:
    shares = x - x.max(axis, keepdims=True)
    np.exp(shares, out=shares)
    shares /= shares.sum(axis, keepdims=True)
    return shares


def flat(x: Floats) -> Floats:
    return x.reshape(-1, x.shape[-1])


def dense(weights: Weights, name: str, x: Floats) -> tuple[Floats, Back]:
    """x W + b."""
    matrix = weights[name]

    def back(slope: Floats, gradients: Weights) -> Floats:
        gradients[name] += flat(x).T @ flat(slope)
        gradients[f"{name}_bias"] += np.ones(len(flat(x)), x.dtype) @ flat(slope)
        return (flat(slope) @ matrix.T).reshape(x.shape)

    y = flat(x) @ matrix
    y += weights[f"{name}_bias"]
    return y.reshape(*x.shape[:-1], -1), back


def dense_prelu(weights: Weights, name: str, x: Floats) -> tuple[Floats, Back]:
    """y = x W + b where that is positive, else α y, with α learnt for each unit."""
    y, dense_back = dense(weights, name, x)
    gain = np.where(y > 0, 1, weights[f"{name}_leak"])

    def back(slope: Floats, gradients: Weights) -> Floats:
        gradients[f"{name}_leak"] += flat(slope * np.minimum(y, 0)).sum(0)
        return dense_back(slope * gain, gradients)

    return y * gain, back


def gru(weights: Weights, name: str, x: Floats, attention: Floats | None = None) -> tuple[Floats, BackToTwo]:
    """The states of a GRU over x (steps × students × size), once for each of a student's candidates.

    With a the attention (steps × students × candidates; without it, the ordinary GRU):
    r, z = σ(x W + h U);  n = tanh(x W_n + r ⊙ h U_n);  h ← h + a z ⊙ (n − h).
    """
    inputs, inputs_back = dense(weights, name, x)
    recurrent = weights[f"{name}_recurrent"]
    size = recurrent.shape[1]
    inputs = inputs.reshape(*inputs.shape[:2], 1, 3, size).transpose(0, 3, 1, 2, 4)
    candidates = 1 if attention is None else attention.shape[2]
    states = np.zeros((len(x) + 1, x.shape[1], candidates, size), x.dtype)
    kept = []
    for step, state in enumerate(states[:-1]):
        gates = (flat(state) @ recurrent).reshape(3, *state.shape)
        gates[:2] += inputs[step, :2]
        (reset, update), echo = sigmoid(gates[:2], out=gates[:2]), gates[2]
        new = reset * echo
        new += inputs[step, 2]
        move = np.tanh(new, out=new) - state
        move *= update
        np.add(state, move if attention is None else attention[step, ..., None] * move, out=states[step + 1])
        kept.append((reset, update, new, echo, move))

    def back(slopes: Floats, gradients: Weights) -> tuple[Floats, Floats]:
        """`slopes` are those of the last so many states."""
        by_inputs = np.empty((*x.shape[:2], 3, size), x.dtype)
        by_attention, backwards = np.zeros(states[1:].shape[:3], x.dtype), recurrent.transpose(0, 2, 1).copy()
        slope, by_gates = np.zeros_like(states[0]), np.empty((3, *states[0].shape), x.dtype)
        for step in reversed(range(len(x))):
            reset, update, new, echo, move = kept[step]
            if len(x) - step <= len(slopes):
                slope += slopes[step - len(x)]
            by_move = slope
            if attention is not None:
                by_attention[step] = np.einsum("scd,scd->sc", slope, move)
                by_move = slope * attention[step, ..., None]
            opened = by_move * update
            by_new = opened * (1 - new * new)
            np.multiply(by_new, reset, out=by_gates[2])
            np.multiply(by_gates[2] * echo, 1 - reset, out=by_gates[0])
            np.multiply(by_move - opened, move, out=by_gates[1])
            for gate, by_gate in enumerate((by_gates[0], by_gates[1], by_new)):
                by_inputs[step, :, gate] = by_gate[:, 0] if candidates == 1 else np.einsum("scd->sd", by_gate)
            by_echo = by_gates.reshape(3, -1, size)
            gradients[f"{name}_recurrent"] += flat(states[step]).T @ by_echo
            slope -= opened
            for part in by_echo @ backwards:
                slope += part.reshape(slope.shape)
        return inputs_back(by_inputs.reshape(*x.shape[:2], -1), gradients), by_attention

    return states[1:], back
