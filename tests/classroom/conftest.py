import pytest

from dashboard.conftest import browser, pytest_collection_modifyitems, serve
from lagado.dashboard.classroom.rooms import rooms
from lagado.dashboard.serving.address import Address

__all__ = ["browser", "pytest_collection_modifyitems", "serve"]


@pytest.fixture(autouse=True)
def no_other_rooms(monkeypatch):
    monkeypatch.setattr(rooms, "_by_code", {})
    monkeypatch.setattr(rooms, "address", Address())
