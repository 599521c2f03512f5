"""Tells what kind of scores an output holds, from the graph's last steps and from the values."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from counterlens.core.arrays import Floats
from counterlens.core.models.network import Network
from counterlens.core.models.rule import SLACK

SIGMOIDS = ("Sigmoid", "HardSigmoid", "QLinearSigmoid")
SOFTMAXES = ("Softmax", "QLinearSoftmax")
LINEAR = ("Gemm", "MatMul", "Conv")
PERCENT, BYTE = FULL_SCALES = (100, 255)
"""Besides 1, what models give for certainty."""
STEPS = (256, BYTE, PERCENT)
"""Into how many steps probabilities are rounded."""


class Reading(NamedTuple):
    """The likeliest key of `SCORES`. If the numbers are read as probabilities, `full` stands for 100%."""

    scores: str
    is_sure: bool = True
    full: float = 1


def read_kind(
    rows: Floats, ending: Callable[[], tuple[str, float]], probe: Callable[[], Floats], network: Network, unit: float
) -> Reading:
    """`rows` are the model's numbers divided by `unit`. `ending` is the graph's, and `probe` adds extreme inputs' rows.

    Both are slow, and so are called only where doubt is left.
    """
    is_single = rows.shape[1] == 1
    if not _is_bounded(rows, BYTE):
        is_log = rows.max() <= 0 and _adds_up(np.exp(rows))
        return Reading("log-probabilities") if is_log and not is_single else _raw(rows)
    last, factor = ending()
    full = 1 if factor == 1 else factor / unit
    if last in SIGMOIDS + SOFTMAXES and _is_bounded(rows, full):
        return Reading("sigmoid" if is_single else "multi-label" if last in SIGMOIDS else "probabilities", True, full)
    if last in LINEAR and not _is_bounded(rows):
        return _raw(rows)
    rows = probe()
    fulls = [each for each in (1, PERCENT / unit, BYTE / unit) if _is_bounded(rows, each)]
    if not is_single and (sums := [each for each in fulls if _adds_up(rows / each)]):
        # Two sigmoids may add up to about 1 too, but not to the last digits.
        is_exact = _adds_up(rows / sums[0], 1e-5)
        return Reading("probabilities", is_exact or network.holds(b"Softmax") or not network.holds(b"Sigmoid"), sums[0])
    if not fulls or last in LINEAR:
        return _raw(rows)
    is_percent = unit == BYTE and _reaches(rows, PERCENT / unit)
    return _bounded_kind(rows, PERCENT / unit if is_percent else fulls[0], network)


def _bounded_kind(rows: Floats, full: float, network: Network) -> Reading:
    """For numbers from 0 to `full` that the graph does not account for. Logits can lie there by chance."""
    shares, is_full = rows / full, _reaches(rows, full)
    has_sigmoid, has_softmax = network.holds(b"Sigmoid"), network.holds(b"Softmax")
    if full == BYTE and not is_full:
        return _raw(rows)
    if full != 1 and not (is_full or has_sigmoid or has_softmax):
        return _raw(rows)._replace(full=full)
    # A sigmoid is pressed against its bounds by such inputs. Numbers that hardly move could be anything.
    is_pressed = (is_full or (full == 1 and shares.min() < SLACK)) and np.ptp(shares, axis=0).max() > 10 * SLACK
    is_sigmoid = bool(is_pressed) and has_sigmoid
    if rows.shape[1] == 1:  # A raw score is shown as it is, and its threshold is asked for anyway.
        return Reading("sigmoid" if is_sigmoid else "score", True, full)
    if has_softmax and _added_up_before_rounding(shares):
        return Reading("probabilities", not has_sigmoid, full)
    return Reading("multi-label", is_sigmoid, full)


def _raw(rows: Floats) -> Reading:
    return Reading("score" if rows.shape[1] == 1 else "logits")


def _is_bounded(rows: Floats, full: float = 1) -> bool:
    return bool(rows.min() >= -SLACK and rows.max() <= full * (1 + SLACK))


def _reaches(rows: Floats, full: float) -> bool:
    return bool(abs(rows.max() / full - 1) < SLACK)


def _adds_up(shares: Floats, slack: float = SLACK) -> bool:
    return np.allclose(shares.sum(axis=1), 1, atol=slack)


def _added_up_before_rounding(shares: Floats) -> bool:
    """Each class may have lost a step, and each that is not 0 may have gained half of one."""
    steps = next((each for each in STEPS if np.allclose(shares * each, np.rint(shares * each), atol=1e-3)), None)
    if steps is None:
        return False
    excess = (shares.sum(axis=1) - 1) * steps
    return bool(np.all((-shares.shape[1] <= excess) & (excess <= np.count_nonzero(shares, axis=1) / 2 + 1)))
