"""Play a random scenario in Lagado and by the book, side by side."""

import numpy as np
import pytest

from lagado import InputError, Society
from lagado.scenario import make_scenario
from society.by_the_book import Book, any_scenario, with_memory_and_questions


class Watched(Society):
    turns = None

    def random_order(self):
        order = [*super().random_order()]
        self.turns = [agent.name for agent in order]
        return order


def allowed_scenario(random, with_questions=False):
    """Some events that are drawn reach nobody, and those are refused."""
    while True:
        keys = any_scenario(random)
        keys = with_memory_and_questions(random, keys) if with_questions else keys
        try:
            return keys, Watched(make_scenario(keys), rng=1), Book(keys)
        except InputError as error:
            if "event" not in str(error):
                raise


def step_both(society, book):
    society.step()
    book.play(society.turns, set(society.graph.edges))


def assert_alike(society, book):
    assert [*society.names] == [*society.graph] == society.agents.get("name") == [*book.agents]
    expected = [agent.log_odds for agent in book.agents.values()]
    np.testing.assert_allclose(society.log_odds, expected, rtol=1e-7, atol=1e-7)

    links, table = book.link_rows(), society.link_columns()
    pairs = [*zip(table.pop("source"), table.pop("target"), strict=True)]
    assert sorted(pairs) == sorted(society.graph.edges) == sorted(links)
    found = np.transpose([*table.values()])
    np.testing.assert_allclose(found, np.reshape([*map(links.get, pairs)], found.shape), atol=1e-7)
    for agent in society.agents:
        listeners = [listener for speaker, listener in pairs if speaker == agent.name]
        assert [each.name for each in agent.listeners] == listeners
        assert sorted(each.name for each in agent.cell.neighborhood.agents) == sorted(listeners)


def assert_measures(found, book):
    assert found == pytest.approx(book.measures(), abs=1e-7, nan_ok=True)


def collected(society):
    return {name: values[-1] for name, values in society.datacollector.model_vars.items()}
