"""Seconds to read a network of a million links in each format, and to export a society."""

import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

import lagado
from lagado.scenario import load_scenario, make_scenario


def files(agents: int, links: int) -> Iterator[tuple[str, str]]:
    """A random network in each format, by file name."""
    rng = np.random.default_rng(1)
    numbers = rng.choice(agents * agents, links, replace=False)
    pairs = (np.column_stack(np.divmod(numbers, agents)) + 1).tolist()

    def nodes(form: str) -> str:
        return "".join(form.format(number + 1) for number in range(agents))

    def edges(form: str) -> str:
        return "".join(form.format(*pair) for pair in pairs)

    yield "names.csv", "Source,Target,Weight\n" + edges("agent {},agent {},1\n")
    yield "numbers.txt", "# no header\n" + edges("{} {}\n")
    rows = (f"{a},{b},{threshold}\n" for (a, b), threshold in zip(pairs, rng.random(links), strict=True))
    yield "thresholds.csv", "source,target,threshold\n" + "".join(rows)
    side = int((2 * links) ** 0.5)
    yield "matrix.csv", "\n".join(",".join(row) for row in rng.choice(["0", "1"], (side, side)).tolist())
    yield "pajek.net", f"*Vertices {agents}\n" + nodes('{0} "agent {0}"\n') + "*Arcs\n" + edges("{} {} 1\n")
    body = nodes("node [ id {} ]\n") + edges("edge [ source {} target {} ]\n")
    yield "graph.gml", f"graph [ directed 1\n{body}]"
    body = nodes('<node id="{}"/>\n') + edges('<edge source="{}" target="{}"/>\n')
    yield "graph.graphml", f'<graphml><graph edgedefault="directed">{body}</graph></graphml>'
    yield "graph.gexf", f'<gexf><graph defaultedgetype="directed">{body}</graph></gexf>'


def report(task: str, action: Callable[[], object]) -> None:
    start = time.perf_counter()
    action()
    print(f"{task:<48}{time.perf_counter() - start:6.2f} s")


def main(quick: bool = False) -> None:
    agents, links = (50, 200) if quick else (100_000, 1_000_000)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for file, text in files(agents, links):
            (folder / file).write_text(text)
            report(f"read {file}, {links:,} links", partial(load_scenario, network=folder / file))
        scenario = load_scenario(network=folder / "names.csv")
        report("to keys and back, as a rerun does", lambda: make_scenario(scenario.to_keys()))
        society = lagado.Society(agents=agents // 10, network="small_world(4, 0.1)", rng=1)
        for file in ("society.csv", "society.graphml"):
            report(f"export {file}, {len(society.trust):,} links", partial(society.export, folder / file))


if __name__ == "__main__":
    main()
