"""Change those of Solara's defaults that reach outside, or that trust a browser too far."""

import sys
from typing import Any

from ipyvue.VueTemplateWidget import Events
from solara.server import settings
from starlette.staticfiles import StaticFiles

_handle_event = Events._handle_event


def secure_solara() -> None:
    settings.telemetry.mixpanel_enable = False
    settings.main.mode = "production"  # In development, the page loads a frame from Solara's site.
    settings.kernel.cull_timeout = "1h"
    settings.theme.force_refresh = True  # A tab that the server has forgotten reloads, and does not ask.
    settings.assets.fontawesome_enabled = False
    settings.theme.title, settings.theme.loader, settings.theme.show_banner = "Lagado", "plain", False
    Events._handle_event = _handle_plain_event
    if server := sys.modules.get("solara.server.starlette"):
        # Solara's own lookup downloads any file that it lacks, and deletes any folder that is asked for.
        server.StaticCdn.lookup_path = StaticFiles.lookup_path


def _handle_plain_event(widget: Any, sender: Any, content: Any, buffers: Any) -> None:
    """ipyvue's other messages let a browser import any module, and call anything in it."""
    if isinstance(content, dict) and content.keys() <= {"event", "data"}:
        _handle_event(widget, sender, content, buffers)
