"""Numbers and errors as text. A number has the digits that keep it from reading as what it is not."""

import math

from scipy.special import expit

from lagado.errors import InputError, RunError

_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def decimal_text(value: float, digits: int = 2) -> str:
    """With more digits where these would round it to 0 or 1."""
    if math.isnan(value):
        return "undefined"
    if abs(value) > 1 and value % 1 == 0:
        return f"{value:,.0f}"
    for places in range(digits, max(digits, 4) + 1):
        if value in (0, 1) or abs(round(value, places)) not in (0, 1):
            return f"{value:,.{places}f}".replace("-", "−")
    return f"nearly {round(value)}"


def percent_text(share: float) -> str:
    """With decimals where it would round to 0% or 100%."""
    places = next((n for n in range(2) if share in (0, 1) or round(100 * share, n) not in (0, 100)), 2)
    return f"{share:.{places}%}"


def credence_text(log_odds: float) -> str:
    """A credence with the digits that tell it from 0 or 1."""
    if math.isinf(log_odds):
        return "1" if log_odds > 0 else "0"
    if abs(log_odds) < 9:
        return f"{expit(log_odds):.{3 if abs(log_odds) < 4.6 else 5}f}"
    doubt = _power_text(-abs(log_odds), 1)
    return f"1\u00a0−\u00a0{doubt}" if log_odds > 0 else doubt


def odds_text(log_odds: float) -> str:
    """Odds, or a factor on them, to five figures: enough to check a credence of three."""
    if math.isinf(log_odds):
        return "∞" if log_odds > 0 else "0"
    return f"{math.exp(log_odds):#.5g}" if abs(log_odds) < 9 else _power_text(log_odds, 4)


def agent_label(name: object) -> str:
    return f"Agent {name}" if str(name).isdigit() else str(name)


def fault_text(error: Exception) -> str:
    return str(error) if isinstance(error, InputError | RunError) else f"{type(error).__name__}: {error}"


def _power_text(logarithm: float, places: int) -> str:
    power = logarithm / math.log(10)
    digits, carry = f"{10 ** (power % 1):.{places}e}".split("e")
    return f"{digits}×10{str(math.floor(power) + int(carry)).translate(_RAISED)}"
