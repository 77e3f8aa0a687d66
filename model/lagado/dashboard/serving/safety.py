"""Change those of Solara's defaults that reach outside, or that trust a browser too far."""

import sys
from pathlib import PureWindowsPath
from typing import Any

from ipyvue.VueTemplateWidget import Events
from solara.server import settings
from starlette.exceptions import HTTPException
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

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
        server.StaticFilesOptionalAuth.get_path = _relative_path  # Every static route is one of these.


def _relative_path(route: StaticFiles, scope: Scope) -> str:
    """On Windows, merely resolving a path that names a host contacts it, with the user's credentials."""
    path = StaticFiles.get_path(route, scope)
    if (on_windows := PureWindowsPath(path)).anchor or ".." in on_windows.parts:
        raise HTTPException(404)
    return path


def _handle_plain_event(widget: Any, sender: Any, content: Any, buffers: Any) -> None:
    """ipyvue's other messages let a browser import any module, and call anything in it."""
    if isinstance(content, dict) and content.keys() <= {"event", "data"}:
        _handle_event(widget, sender, content, buffers)
