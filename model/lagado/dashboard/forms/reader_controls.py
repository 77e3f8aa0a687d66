"""The readers' controls."""

from lagado.dashboard import caps
from lagado.dashboard.forms.controls import LUCK_CONTROLS, SHARE, Control, by_key
from lagado.deception import mean_sd

READER_CONTROLS = by_key(
    Control(
        "true_deception",
        "True deception",
        "The share of articles that really are deceptions.",
        "number",
        slider=SHARE,
        basic=True,
    ),
    Control(
        "deception",
        "Suspected deception",
        "The readers' prior on that share, e.",
        "shape",
        {
            "None at all": "0",
            "A little (mean and sd 0.05)": mean_sd(0.05, 0.05),
            "Some (mean and sd 0.2)": mean_sd(0.2, 0.2),
            "No idea": "uniform(0, 1)",
        },
        basic=True,
    ),
    Control(
        "own_tests",
        "Own tests",
        "The chance, each step, that she also runs an honest test.",
        "number",
        slider=SHARE,
        basic=True,
    ),
    Control(
        "a",
        "Evidence if A is true, a",
        "The chance that an honest article then supports A.",
        "number",
        slider=SHARE,
        basic=True,
    ),
    Control(
        "b",
        "Evidence if B is true, b",
        "The chance that an honest article then supports B.",
        "number",
        slider=SHARE,
        basic=True,
    ),
    Control(
        "true_slant",
        "True slant",
        "The share of deceptions that really favour A.",
        "number",
        slider=SHARE,
        basic=True,
    ),
    Control(
        "slant",
        "Suspected slant",
        "The readers' prior on that share, d.",
        "shape",
        {
            "No idea": "uniform(0, 1)",
            "Even": "0.5",
            "Mostly for A": "beta(4, 2)",
            "Mostly for B": "beta(2, 4)",
        },
    ),
    Control("truth", "The true theory", "The readers are not told.", "choice", {"A": "A", "B": "B"}),
    Control("prior", "Starting belief", "Their credence in A before they read.", "number", slider=SHARE),
    Control(
        "readers", "Readers", "Each samples her own articles. They never talk.", "whole", slider=(1, 200, 1)
    ),
    Control(
        "steps", "Articles", "How many each reads, one in each step.", "whole", slider=(10, caps.STEPS, 10)
    ),
    *LUCK_CONTROLS,
)
