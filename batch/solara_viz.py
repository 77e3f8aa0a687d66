"""Mesa's SolaraViz, with an agent of one's own: `solara run batch/solara_viz.py --no-check-version`."""

import solara
from mesa.visualization import Slider, SolaraViz, make_plot_component, make_space_component
from mesa.visualization.components import AgentPortrayalStyle

import lagado
from lagado.dashboard.components import credence_histogram, trust_matrix, trust_network
from lagado.dashboard.safety import secure_solara


class Stubborn(lagado.Inquirer):
    stubbornness = lagado.Parameter(0.5)

    def weigh(self, source: lagado.Link, report: int) -> float:
        return (source.trust / source.distrust) ** (1 - self.stubbornness)


def portray(agent: lagado.Inquirer) -> AgentPortrayalStyle:
    return AgentPortrayalStyle(color="tab:blue" if agent.credence > 0.5 else "tab:orange")


KEYS = {"agent_class": "Stubborn", "agents": 20, "network": "small_world(4, 0.2)", "seed": 1}

secure_solara()  # no telemetry and no downloads


@solara.component
def Page() -> None:
    society = solara.use_memo(lambda: lagado.Society(**KEYS), [])  # one for each tab
    SolaraViz(
        society,
        components=[
            make_space_component(portray),
            make_plot_component(["polarization", "mean_credence"]),
            credence_histogram,
            trust_network,
            trust_matrix,
        ],
        model_params=KEYS | {"stubbornness": Slider("Stubbornness", 0.5, 0, 1, 0.1)},
        name="Stubborn agents",
    )
