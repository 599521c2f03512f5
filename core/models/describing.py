"""A model's set-up and its scores in plain words."""

import math

from counterlens.core.models.calibration import Match
from counterlens.core.models.classifier import Prediction
from counterlens.core.models.profile import FITS, PRESETS, Profile


def percent(share: float) -> str:
    """Never rounds to "0%" or "100%" what is not."""
    if 0 < share < 0.001:
        return "<0.1%"
    if 0.999 < share < 1:
        return ">99.9%"
    return f"{share:.1%}" if 0 < share < 0.0095 or 0.9905 < share < 1 else f"{share:.0%}"


def score(value: float, *, is_raw: bool) -> str:
    return f"{value:z.4g}".replace("-", "−") if is_raw else percent(value)


def threshold(value: float, *, is_raw: bool) -> str:
    """In full, so that it reads back as the same number."""
    return f"{value:.12g}" if is_raw else f"{100 * value:.12g}%"


def class_score(prediction: Prediction) -> str:
    """With a further digit where rounding would hide on which side of its threshold the score is."""
    value, limit = prediction.probability, prediction.threshold
    if limit is None or value == limit:
        return score(value, is_raw=prediction.is_raw)
    if prediction.is_raw:
        digits = next((n for n in range(4, 8) if f"{value:.{n}g}" != f"{limit:.{n}g}"), 8)
        return f"{value:z.{digits}g}".replace("-", "−")
    digits = next((n for n in range(4) if f"{value:.{n}%}" != f"{limit:.{n}%}"), 4)
    return f"{value:.{digits}%}" if digits else percent(value)


def bar_length(value: float, of: Prediction) -> float:
    """From 0 to 1. A raw score has no end, so its bar is half full at the threshold and then fills ever more slowly."""
    if not of.is_raw or of.threshold is None:
        return value
    return (1 + math.tanh((value - of.threshold) / (abs(of.threshold) or 1))) / 2


def values(profile: Profile) -> str:
    if profile.preset:
        return PRESETS[profile.preset].short
    mean, deviation = (unit_numbers(each) for each in (profile.mean, profile.deviation))
    return f"mean {mean} and deviation {deviation}"


def unit_numbers(triple: tuple[float, ...]) -> str:
    """A mean or deviation as training code gives it."""
    return ", ".join(f"{value / 255:.8g}" for value in (triple if len(set(triple)) > 1 else triple[:1]))


def fit(profile: Profile) -> str:
    known = next((each.short for each in FITS.values() if each.crop == profile.crop), None)
    return known or f"central {profile.crop:.1%}"


def preparation(profile: Profile, channels: int = 3) -> str:
    order = "grey" if channels == 1 else "BGR" if profile.bgr else "RGB"
    return f"{values(profile)}, {order}, {fit(profile)}"


def match(found: Match) -> str:
    parts = [f"{found.right} of {found.total} right"] if found.total else []
    if found.score is not None:
        parts.append(score(found.score, is_raw=True) if found.profile.rule.is_raw else f"{found.score:.1%}")
    return ", ".join(parts)
