"""A user's agent class, in the dashboard and in Mesa's SolaraViz."""

import re
from pathlib import Path

import networkx as nx
import pytest
import solara
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure
from mesa.visualization import SpaceRenderer, draw_space
from mesa.visualization.components import AgentPortrayalStyle
from playwright.sync_api import expect

import lagado
from lagado.dashboard.components import credence_histogram, trust_matrix, trust_network
from lagado.dashboard.permalinks import packed

EXAMPLE = Path(__file__).parents[2] / "batch/solara_viz.py"
AGENTS = """
import lagado

class Stubborn(lagado.Inquirer):
    stubbornness = lagado.Parameter(0.5)

    def weigh(self, source, report):
        return (source.trust / source.distrust) ** (1 - self.stubbornness)
"""
# She is told p in every step by an inquiry that she trusts at 0.9, which is a factor of 9.
LONER = """
agents = 1
steps = 1
starting_belief = 0.5
inquiry_chance = 1
inquiry_accuracy = 1
inquiry_trust = 0.9
"""


def test_the_command_offers_the_classes_in_a_file_and_no_others(serve, visit, tmp_path):
    (tmp_path / "mine.py").write_text(AGENTS)
    (tmp_path / "loner.toml").write_text(LONER)
    with serve("lagado", "loner.toml", "--agents", "mine.py") as url:
        visitor = visit(url)
        visitor.press("Settings")
        visitor.page.locator("[data-key=agent_class] select").select_option("Stubborn")
        visitor.settle()
        visitor.press("Step")
        visitor.sees("mean credence 0.75")  # odds of √9
        visitor.type("Stubbornness", "0")
        visitor.press("Step")
        visitor.sees("mean credence 0.90")
        visitor.page.close()

        for name in ("Popen", "mine.Stubborn"):
            stranger = visit(f"{url}/#{packed({'view': 'society', 'keys': {'agent_class': name}})}")
            stranger.sees("This link cannot be opened: agent_class")
            stranger.page.close()


def test_the_solara_viz_page_steps_redraws_and_takes_the_parameter(serve, browser):
    faults = []
    with (
        serve("solara", "run", str(EXAMPLE), "--host", "127.0.0.1", "--no-check-version") as url,
        browser.new_context(viewport={"width": 1366, "height": 1400}) as context,
    ):
        page = context.new_page()
        page.on("request", lambda ask: ask.url.startswith((url, "data:", "blob:")) or faults.append(ask.url))
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.goto(url)
        histogram = page.get_by_role("img", name="Credences now")
        for name in ("Credences now", "Network: 80 links", "Who trusts whom"):
            expect(page.get_by_role("img", name=name)).to_be_visible()
        expect(page.locator("img.widget-image")).to_have_count(2)  # Mesa's network and plot
        start = histogram.text_content()

        def step_twice():
            for step in (1, 2):
                page.get_by_role("button", name="Step", exact=True).click()
                expect(page.get_by_text(re.compile(rf"(Step|Time): {step}"))).to_be_visible()

        step_twice()
        expect(histogram).not_to_have_text(start)

        # Those who are wholly stubborn stay where they began.
        page.get_by_role("slider").last.press("End")
        page.get_by_role("button", name="Reset").click()
        expect(page.get_by_text(re.compile("(Step|Time): 0"))).to_be_visible()
        step_twice()
        expect(histogram).to_have_text(start)
    assert faults == []


def markup(component, model):
    widget, context = solara.render_fixed(component(model), handle_error=False)
    try:
        return widget.unsafe_innerHTML
    finally:
        context.close()


def test_the_components_show_the_model_as_it_is_now_and_leave_it_alone():
    society = lagado.Society(network=nx.DiGraph([("<Ada>", "Ben")]), starting_belief=0.3, rng=1)
    society.step()
    society.add_agent("Cy", starting_belief=0.9)
    society.connect("Cy", "Ben")
    society.agent("<Ada>").credence = society.agent("Ben").credence = 0.2
    assert re.search("2 for not-p.*1 for p", markup(credence_histogram, society))
    network = markup(trust_network, society)
    assert "2 links" in network and "&lt;Ada&gt;" in network and "<Ada>" not in network
    assert "<title>Cy</title>" in markup(trust_matrix, society)
    assert society.steps == 1


@pytest.mark.parametrize("names", [["Ada", "Ben", "Cy"], [9, 5, 7]])
def test_mesa_draws_each_named_agent_at_the_end_of_her_links(names):
    society = lagado.Society(network=nx.path_graph(names, nx.DiGraph), rng=1)
    places = nx.spring_layout(nx.path_graph(3), seed=0)  # Mesa's own layout

    def portray(agent):
        return AgentPortrayalStyle(color="tab:blue")

    renderer = SpaceRenderer(society, backend="matplotlib")
    for axes in (
        draw_space(society.grid, portray, ax=Figure().add_subplot()),
        renderer.render(portray).canvas,
    ):
        *_, dots = (each for each in axes.collections if isinstance(each, PathCollection))
        assert dots.get_offsets().tolist() == [pytest.approx(places[at]) for at in range(3)]
