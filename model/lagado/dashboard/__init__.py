"""The dashboard. `Dashboard()` shows it in a notebook, and `lagado.dashboard.page` is its Solara app.

Python holds each browser's state and draws every chart as SVG. The files in web/ only lay them out.
"""

from typing import TYPE_CHECKING, Any

__all__ = ["Dashboard"]

if TYPE_CHECKING:
    from lagado.dashboard.widget import Dashboard


def __getattr__(name: str) -> Any:
    """Import it on first use, so that the server can answer a browser before the model is loaded."""
    if name != "Dashboard":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from lagado.dashboard.widget import Dashboard

    return Dashboard
