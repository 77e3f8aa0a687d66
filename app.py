"""The dashboard, for `solara run app.py`. `lagado dashboard` serves the same page."""

from solara.server.starlette import app

from lagado.dashboard.classroom.routes import admit_phones
from lagado.dashboard.page import Layout, Page
from lagado.dashboard.serving.address import Address

__all__ = ["Layout", "Page"]

# Solara does not say where it serves, so the teacher's own address is given out.
admit_phones(app, Address())
