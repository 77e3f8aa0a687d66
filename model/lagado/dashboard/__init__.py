"""The dashboard. `Dashboard()` shows it in a notebook, and `lagado.dashboard.page` is its Solara app.

Python holds each browser's state and draws every chart as SVG. The files in web/ only lay them out.
"""

from lagado.dashboard.widget import Dashboard

__all__ = ["Dashboard"]
