"""A run of Martins' readers."""

import numpy as np

from lagado.dashboard import caps
from lagado.dashboard.keys import Keys
from lagado.dashboard.runs.run import Run
from lagado.deception import JointPosterior, Readership, joint_posterior


class ReaderRun(Run[Readership]):
    """`counts` holds each reader's articles for A, her own tests for A, and her tests against it."""

    def __init__(self, keys: Keys) -> None:
        caps.check_counts(keys)
        self.keys, readership = keys, Readership(**keys)
        self.counts = np.zeros((readership.length + 1, len(readership.readers), 3), np.int16)
        super().__init__(readership, [str(number) for number in range(len(readership.readers))])

    def _keep(self, step: int) -> None:
        super()._keep(step)
        self.counts[step] = [(her.supporting, her.tests_for, her.tests_against) for her in self.model.readers]

    def posterior(self, reader: int, step: int) -> JointPosterior:
        world = self.model
        supporting, tests_for, tests_against = self.counts[step, reader].tolist()
        return joint_posterior(
            *(supporting, step, world.a, world.b, world.deception, world.slant, world.prior),
            tests_for=tests_for,
            tests_against=tests_against,
        )
