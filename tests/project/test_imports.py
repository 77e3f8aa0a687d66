"""The package's imports point down the map in docs/code.md, and run in no circle."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import lagado

PACKAGE = Path(lagado.__file__).parent
LAYERS = [
    "cli",
    "dashboard",
    "studies",
    "experiment",
    "society",
    "deception",
    "mesa_base",
    "engine",
    "scenario",
]
MODULES = {
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__"): path
    for path in PACKAGE.rglob("*.py")
}


def imported_by(module, for_types):
    """Wherever the import stands, in a function too."""
    nodes, found = [ast.parse(MODULES[module].read_bytes())], set()
    while nodes:
        match node := nodes.pop():
            case ast.If(ast.Name("TYPE_CHECKING")) if not for_types:
                nodes += node.orelse
            case ast.Import(names):
                found.update(each.name for each in names)
            case ast.ImportFrom(home, names):
                inner = [f"{home}.{each.name}" for each in names]
                found.update(name if name in MODULES else home for name in inner)
            case _:
                nodes += ast.iter_child_nodes(node)
    return found & MODULES.keys() - {"lagado"}  # That one imports nothing until it is asked.


def depth_of(module):
    """The modules beside the folders serve all of them."""
    return next((depth for depth, name in enumerate(LAYERS) if module.split(".")[1] == name), len(LAYERS))


def test_imports_point_down():
    upward = [
        (module, other)
        for module in MODULES.keys() - {"lagado", "lagado.__main__"}
        for other in imported_by(module, for_types=True)
        if depth_of(other) < depth_of(module)
    ]
    assert upward == []


def test_imports_run_in_no_circle():
    """But that an agent's attributes and trust rules name her in their annotations."""
    hers = ("lagado.society.plumbing.agents.attributes", "lagado.society.trust_rules")
    graph = {module: imported_by(module, for_types=module not in hers) for module in MODULES}
    assert set(TopologicalSorter(graph).static_order()) == MODULES.keys()
