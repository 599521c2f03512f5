"""Light and dark colours, and icons that follow them."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QByteArray, QEvent, QObject, Qt
from PySide6.QtGui import QAction, QColor, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QAbstractButton, QApplication, QProxyStyle, QStyle, QStyleOption, QTabBar, QWidget

from counterlens.core.presentation.colours import BLUE
from counterlens.resources import RESOURCES

Role = QPalette.ColorRole
THEMES = ("System", "Light", "Dark")
TICK_BOX_EDGES = ("#d0d3d8", "#9aa0a8")
ICON_PIXELS = 72
Stock = QStyle.StandardPixmap
ARROWS = {Stock.SP_ArrowBack: "back", Stock.SP_ArrowForward: "forward", Stock.SP_FileDialogToParent: "up"}
LIGHT_AND_DARK = {
    (Role.Window,): ("#f4f5f7", "#26282c"),
    (Role.Base, Role.ToolTipBase): ("#ffffff", "#1b1d20"),
    (Role.AlternateBase,): ("#e6e8ec", "#363a40"),
    (Role.Button,): ("#fbfbfc", "#3a3e44"),
    (Role.WindowText, Role.Text, Role.ButtonText, Role.ToolTipText): ("#1c1e21", "#e8eaed"),
    (Role.PlaceholderText,): ("#5f656d", "#a3a9b1"),
    (Role.Highlight, Role.Accent): (BLUE, "#1f7fba"),
    (Role.HighlightedText,): ("#ffffff", "#ffffff"),
    (Role.Link,): (BLUE, "#6cbcec"),
    # No control uses this role, so it carries the colour of warnings.
    (Role.BrightText,): ("#a84300", "#ffb066"),
}


def apply_theme(window: QWidget, theme: str) -> None:
    system_is_dark = QApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
    dark = theme == "Dark" or (theme == "System" and system_is_dark)
    palette = QPalette(QColor(LIGHT_AND_DARK[(Role.Window,)][dark]))
    for roles, colours in LIGHT_AND_DARK.items():
        for role in roles:
            palette.setColor(role, QColor(colours[dark]))
    for role in (Role.WindowText, Role.Text, Role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor("#8b9097"))
    if not isinstance(QApplication.style(), _Style):
        QApplication.setStyle(_Style("Fusion"))  # The native styles ignore parts of a palette.
    QApplication.setPalette(palette)
    # Fusion edges a tick box or a menu in a darker shade of the window's colour, which vanishes in a dark theme.
    ticking = QPalette(palette)
    ticking.setColor(Role.Window, QColor(TICK_BOX_EDGES[dark]))
    for kind in ("QCheckBox", "QRadioButton", "QTableView", "QListWidget", "QMenu"):
        QApplication.setPalette(ticking, kind)  # type: ignore[arg-type]  # The stub asks for bytes.
    QApplication.setPalette(palette, "QHeaderView")  # type: ignore[arg-type]
    for child in window.findChildren(QObject):
        if isinstance(child, QAction | QAbstractButton) and (name := child.property("icon_name")):
            set_icon(child, name)


def set_icon(owner: QAction | QAbstractButton, name: str) -> None:
    owner.setProperty("icon_name", name)
    owner.setIcon(_icon(name))


def _icon(name: str) -> QIcon:
    ink = QApplication.palette().color(Role.ButtonText).name()
    drawing = (RESOURCES / "icons" / f"{name}.svg").read_text().replace("currentColor", ink)
    pixmap = QPixmap(ICON_PIXELS, ICON_PIXELS)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        QSvgRenderer(QByteArray(drawing.encode())).render(painter)
    return QIcon(pixmap)


class _Style(QProxyStyle):
    """It overrides only what Qt seldom calls, since each call must wait for Python's lock."""

    def standardIcon(self, which: Stock, option: QStyleOption | None = None, widget: QWidget | None = None) -> QIcon:
        if which in ARROWS:
            return _icon(ARROWS[which])
        return QIcon() if which.name.startswith("SP_Dialog") else super().standardIcon(which, option, widget)

    def polish(self, target: Any) -> Any:
        if isinstance(target, QTabBar) and not target.findChild(_TabMark):
            _TabMark(target)
        return super().polish(target)


class _TabMark(QWidget):
    """A coloured edge on the chosen tab, which Fusion hardly sets apart."""

    def __init__(self, tabs: QTabBar) -> None:
        super().__init__(tabs, autoFillBackground=True)
        self.setBackgroundRole(Role.Highlight)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        tabs.installEventFilter(self)

    def eventFilter(self, tabs: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Paint and isinstance(tabs, QTabBar):
            tab = tabs.tabRect(tabs.currentIndex())
            self.setGeometry(tab.left(), tab.top(), tab.width(), 3)
        return False


class ThemeWatcher(QObject):
    """Calls `recolour` now and whenever the widget's palette changes, for widgets that keep colours of their own."""

    def __init__(self, widget: QWidget, recolour: Callable[[], None]) -> None:
        super().__init__(widget)
        self._recolour = recolour
        widget.installEventFilter(self)
        recolour()

    def eventFilter(self, _watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.PaletteChange:
            self._recolour()
        return False
