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


def sigmoid(x: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(0.5 * x)


def softmax(x: Floats, axis: int = -1) -> Floats:
    shares = np.exp(x - x.max(axis, keepdims=True))
    shares /= shares.sum(axis, keepdims=True)
    return shares


def flat(x: Floats) -> Floats:
    return x.reshape(-1, x.shape[-1])


def dense(weights: Weights, name: str, x: Floats) -> tuple[Floats, Back]:
    """x W + b."""
    matrix = weights[name]

    def back(slope: Floats, gradients: Weights) -> Floats:
        gradients[name] += flat(x).T @ flat(slope)
        gradients[f"{name}_bias"] += flat(slope).sum(0)
        return (flat(slope) @ matrix.T).reshape(x.shape)

    return (flat(x) @ matrix + weights[f"{name}_bias"]).reshape(*x.shape[:-1], -1), back


def dense_prelu(weights: Weights, name: str, x: Floats) -> tuple[Floats, Back]:
    """y = x W + b where that is positive, else α y, with α learnt for each unit."""
    y, dense_back = dense(weights, name, x)
    gain = np.where(y > 0, 1, weights[f"{name}_leak"])

    def back(slope: Floats, gradients: Weights) -> Floats:
        gradients[f"{name}_leak"] += flat(slope * np.minimum(y, 0)).sum(0)
        return dense_back(slope * gain, gradients)

    return y * gain, back


def gru(weights: Weights, name: str, x: Floats, attention: Floats) -> tuple[Floats, BackToTwo]:
    """The states of a GRU over x (steps × students × size), once for each of a student's candidates.

    With a the attention (steps × students × candidates; all ones gives the ordinary GRU):
    r, z = σ(x W + h U);  n = tanh(x W_n + r ⊙ h U_n);  h ← h + a z ⊙ (n − h).
    """
    inputs, inputs_back = dense(weights, name, x)
    recurrent = weights[f"{name}_recurrent"]
    size = recurrent.shape[1]
    inputs = inputs.reshape(*inputs.shape[:2], 1, 3, size).transpose(0, 3, 1, 2, 4)
    states = np.zeros((len(x) + 1, *attention.shape[1:], size), x.dtype)
    kept = []
    for step, scale in enumerate(attention[..., None]):
        state = states[step]
        echo = (flat(state) @ recurrent).reshape(3, *state.shape)
        reset, update = sigmoid(inputs[step, :2] + echo[:2])
        new = np.tanh(inputs[step, 2] + reset * echo[2])
        states[step + 1] = state + scale * update * (new - state)
        kept.append((reset, update, new, echo[2]))

    def back(slopes: Floats, gradients: Weights) -> tuple[Floats, Floats]:
        by_inputs, by_attention = np.empty(inputs.shape, x.dtype), np.empty_like(attention)
        slope = np.zeros_like(states[0])
        for step in reversed(range(len(x))):
            reset, update, new, echo = kept[step]
            slope = slope + slopes[step]
            opened = slope * update
            by_attention[step] = np.einsum("scd,scd->sc", opened, new - states[step])
            opened *= attention[step, ..., None]
            by_new = opened * (1 - new * new)
            by_echo = np.empty((3, *slope.shape), x.dtype)
            by_echo[2] = by_new * reset
            by_echo[0] = by_echo[2] * echo * (1 - reset)
            by_echo[1] = opened * (new - states[step]) * (1 - update)
            by_inputs[step, :2] = by_echo[:2].sum(2, keepdims=True)
            by_inputs[step, 2] = by_new.sum(1, keepdims=True)
            by_echo = by_echo.reshape(3, -1, size)
            gradients[f"{name}_recurrent"] += flat(states[step]).T @ by_echo
            slope = slope - opened + (by_echo @ recurrent.transpose(0, 2, 1)).sum(0).reshape(slope.shape)
        by_gates = by_inputs.transpose(0, 2, 3, 1, 4).reshape(*x.shape[:2], -1)
        return inputs_back(by_gates, gradients), by_attention

    return states[1:], back
