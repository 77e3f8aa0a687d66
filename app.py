"""The dashboard, for `solara run app.py`. `lagado dashboard` serves the same page."""

from lagado.dashboard.page import Layout, Page

__all__ = ["Layout", "Page"]
