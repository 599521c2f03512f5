"""Whether two models differ in accuracy, from the pictures that just one of them gets right."""

import math

from counterlens.core.validation.rates import Z


def mcnemar(fixed: int, newly_wrong: int) -> float:
    """The two-sided p-value of McNemar's exact test: the chance that a fair coin splits them at least this unevenly."""
    tosses, fewer = fixed + newly_wrong, min(fixed, newly_wrong)
    if tosses - 2 * fewer <= 1:
        return 1.0
    ways = math.lgamma(tosses + 1) - math.lgamma(fewer + 1) - math.lgamma(tosses - fewer + 1)
    term = tail = 1.0  # As multiples of the largest term, which alone could underflow.
    for heads in range(fewer, 0, -1):
        term *= heads / (tosses - heads + 1)
        tail += term
    return min(math.exp(ways + math.log(tail) - (tosses - 1) * math.log(2)), 1.0)


def paired_interval(fixed: int, newly_wrong: int, pictures: int) -> tuple[float, float]:
    """95%, for the gain in accuracy. It is Bonett and Price's: Wald's, with one more picture of each kind."""
    total = pictures + 2
    gain, changed = (fixed - newly_wrong) / total, (fixed + newly_wrong + 2) / total
    reach = Z * math.sqrt((changed - gain**2) / total)
    return max(gain - reach, -1), min(gain + reach, 1)
