"""The readers' controls."""

from lagado.dashboard import caps
from lagado.dashboard.fields import LUCK_FIELDS, SHARE, Field, by_key
from lagado.deception import mean_sd

READER_FIELDS = by_key(
    Field(
        "true_deception",
        "True deception",
        "The share of articles that really are deceptions.",
        "number",
        slider=SHARE,
        basic=True,
    ),
    Field(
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
    Field(
        "own_tests",
        "Own tests",
        "The chance, each step, that she also runs an honest test.",
        "number",
        slider=SHARE,
        basic=True,
    ),
    Field(
        "a",
        "Evidence if A is true, a",
        "The chance that an honest article then supports A.",
        "number",
        slider=SHARE,
        basic=True,
    ),
    Field(
        "b",
        "Evidence if B is true, b",
        "The chance that an honest article then supports B.",
        "number",
        slider=SHARE,
        basic=True,
    ),
    Field(
        "true_slant",
        "True slant",
        "The share of deceptions that really favour A.",
        "number",
        slider=SHARE,
        basic=True,
    ),
    Field(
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
    Field("truth", "The true theory", "The readers are not told.", "choice", {"A": "A", "B": "B"}),
    Field("prior", "Starting belief", "Their credence in A before they read.", "number", slider=SHARE),
    Field(
        "readers", "Readers", "Each samples her own articles. They never talk.", "whole", slider=(1, 200, 1)
    ),
    Field(
        "steps", "Articles", "How many each reads, one in each step.", "whole", slider=(10, caps.STEPS, 10)
    ),
    *LUCK_FIELDS,
)
