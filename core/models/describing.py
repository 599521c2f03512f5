"""A model's set-up in plain words."""

from counterlens.core.models.calibration import Match
from counterlens.core.models.profile import FITS, PRESETS, Profile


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
        parts.append(found.profile.rule.scale.precisely(found.score))
    return ", ".join(parts)
