"""A model's set-up in plain words."""

from counterlens.core.models.calibration import Match
from counterlens.core.models.profile import FITS, PRESETS, Profile
from counterlens.core.models.resizing import TORCHVISION


def values(profile: Profile) -> str:
    if profile.preset:
        return PRESETS[profile.preset].short
    mean, deviation = (unit_numbers(each) for each in (profile.mean, profile.deviation))
    return f"mean {mean} and deviation {deviation}"


def unit_numbers(triple: tuple[float, ...]) -> str:
    """A mean or deviation as training code gives it."""
    return ", ".join(f"{value / 255:.8g}" for value in (triple if len(set(triple)) > 1 else triple[:1]))


def fit(profile: Profile) -> str:
    if resize := profile.resize:
        (width, height), (long_side, margin) = resize.size, resize.rounding
        covering = f"short side to {width}" if width == height else f"covering {width}×{height}"
        step = covering if resize.keeps_shape else f"stretched to {width}×{height}"
        return f"{step} then centre" + ("" if resize.rounding == TORCHVISION else f" (rounding {long_side},{margin})")
    known = next((each.short for each in FITS.values() if each.crop == profile.crop), None)
    return known or f"central {profile.crop:.1%}"


def preparation(profile: Profile, channels: int = 3) -> str:
    order = "grey" if channels == 1 else "BGR" if profile.bgr else "RGB"
    return f"{values(profile)}, {order}, {fit(profile)}, {profile.resampling}"


def match(found: Match) -> str:
    parts = [f"{found.right} of {found.total} right"] if found.total else []
    return ", ".join([*parts, *map(found.profile.rule.scale.precisely, found.scores)])
