"""The views, in the order of their tabs. To add one, see `view.View`."""

from lagado.dashboard.views.class_view import ClassView
from lagado.dashboard.views.draw import DrawView
from lagado.dashboard.views.left_alone import AloneView, HelpView
from lagado.dashboard.views.paired import PairedView
from lagado.dashboard.views.readers import ReadersView
from lagado.dashboard.views.society import CompareView, SocietyView
from lagado.dashboard.views.sweep import SweepView
from lagado.dashboard.views.typical import TypicalView
from lagado.dashboard.views.view import View

VIEWS: tuple[type[View], ...] = (
    SocietyView,
    TypicalView,
    CompareView,
    PairedView,
    AloneView,
    HelpView,
    SweepView,
    DrawView,
    ClassView,
    ReadersView,
)
