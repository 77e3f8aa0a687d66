"""Martins' reader in a network. wary-readers.toml uses her."""

import numpy as np
from scipy.special import logit

import lagado
from lagado import deception

MOST_ARTICLES = 200  # Her speakers times the steps must not pass this.
FOR, AGAINST = np.indices((MOST_ARTICLES + 1, MOST_ARTICLES + 1))
# The log-odds on p that so many articles give, if an honest one is right 60% of the time.
ARTICLES = logit(deception.posterior(FOR, FOR + AGAINST, a=0.6, b=0.6))


class WaryReader(lagado.Inquirer):
    """Takes each message for an article that may be a deception, and her own inquiry as usual."""

    def weigh(self, source: lagado.Link, report: int) -> float:
        return super().weigh(source, report) if source.is_inquiry else 1.0

    def reflect(self, for_p: int, against_p: int) -> None:
        read_for = read_against = 0
        for source in self.sources:
            if not source.is_inquiry:
                read_for += source.said_p
                read_against += source.said_not_p
        self.log_odds += (
            ARTICLES[read_for, read_against] - ARTICLES[read_for - for_p, read_against - against_p]
        )
