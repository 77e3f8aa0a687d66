"""The public name of what makes a Solara app of your own safe to serve: see docs/mesa.md."""

from lagado.dashboard.serving.safety import secure_solara

__all__ = ["secure_solara"]
