"""Light and dark colours, and icons that follow them."""

from collections.abc import Callable

from PySide6.QtCore import QByteArray, QEvent, QObject, Qt
from PySide6.QtGui import QAction, QColor, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QAbstractButton, QApplication, QWidget

from counterlens.core.documents.colours import BLUE
from counterlens.resources import RESOURCES

Role = QPalette.ColorRole
THEMES = ("System", "Light", "Dark")
TICK_BOX_EDGES = ("#d0d3d8", "#9aa0a8")
ICON_PIXELS = 72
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
    if QApplication.style().name() != "fusion":
        QApplication.setStyle("Fusion")  # The native styles ignore parts of a palette.
    QApplication.setPalette(palette)
    # Fusion edges a tick box in a darker shade of the window's colour, which vanishes in a dark theme.
    ticking = QPalette(palette)
    ticking.setColor(Role.Window, QColor(TICK_BOX_EDGES[dark]))
    for kind in ("QCheckBox", "QRadioButton", "QTableView", "QListWidget"):
        QApplication.setPalette(ticking, kind)  # type: ignore[arg-type]  # The stub asks for bytes.
    for child in window.findChildren(QObject):
        if isinstance(child, QAction | QAbstractButton) and (name := child.property("icon_name")):
            set_icon(child, name)


def set_icon(owner: QAction | QAbstractButton, name: str) -> None:
    ink = QApplication.palette().color(Role.ButtonText).name()
    drawing = (RESOURCES / "icons" / f"{name}.svg").read_text().replace("currentColor", ink)
    pixmap = QPixmap(ICON_PIXELS, ICON_PIXELS)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        QSvgRenderer(QByteArray(drawing.encode())).render(painter)
    owner.setProperty("icon_name", name)
    owner.setIcon(QIcon(pixmap))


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
