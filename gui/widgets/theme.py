"""Light and dark colours, icons that follow them, and the marks that Qt's own style lacks."""

from collections.abc import Callable
from typing import Any, cast

from PySide6.QtCore import QByteArray, QEvent, QObject, QRectF, Qt
from PySide6.QtGui import (
    QAction,
    QColor,
    QFontDatabase,
    QIcon,
    QPainter,
    QPaintEvent,
    QPalette,
    QPen,
    QPixmap,
    QResizeEvent,
)
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QProxyStyle,
    QStyle,
    QStyleOption,
    QTabBar,
    QToolButton,
    QWidget,
)

from counterlens.core.presentation.colours import BLUE
from counterlens.core.reports.font_files import FALLBACKS
from counterlens.resources import RESOURCES

Role = QPalette.ColorRole
THEMES = ("System", "Light", "Dark")
EDGED = {
    ("QCheckBox", "QRadioButton", "QTableView", "QListWidget", "QMenu"): ("#b8bcc3", "#a8aeb6"),
    ("QLineEdit", "QAbstractSpinBox", "QSlider"): ("#dadde2", "#868c95"),
}
"""Fusion edges a control in a darker shade of the window's colour, which is faint, and vanishes in a dark theme."""
DISABLED = ("#82878f", "#888e96")
ICON_PIXELS = 72
Stock = QStyle.StandardPixmap
ARROWS = {Stock.SP_ArrowBack: "back", Stock.SP_ArrowForward: "forward", Stock.SP_FileDialogToParent: "up"}
LIGHT_AND_DARK = {
    (Role.Window,): ("#f4f5f7", "#26282c"),
    (Role.Base, Role.ToolTipBase): ("#ffffff", "#1b1d20"),
    (Role.AlternateBase,): ("#e6e8ec", "#363a40"),
    (Role.Button,): ("#fbfbfc", "#32353a"),
    (Role.WindowText, Role.Text, Role.ButtonText, Role.ToolTipText): ("#1c1e21", "#e8eaed"),
    (Role.PlaceholderText,): ("#565c64", "#b4bac2"),
    (Role.Highlight, Role.Accent): (BLUE, "#1a76b0"),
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
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor(DISABLED[dark]))
    if not isinstance(QApplication.style(), _Style):
        QApplication.setStyle(_Style("Fusion"))  # The native styles ignore parts of a palette.
        for font in FALLBACKS:
            QFontDatabase.addApplicationFont(str(font))
        cast(QApplication, QApplication.instance()).focusChanged.connect(_move_focus_ring)
    QApplication.setPalette(palette)
    for kinds, edges in EDGED.items():
        edged = QPalette(palette)
        edged.setColor(Role.Window, QColor(edges[dark]))
        for kind in kinds:
            QApplication.setPalette(edged, kind)  # type: ignore[arg-type]  # The stub asks for bytes.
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
        elif (
            isinstance(target, QToolButton)
            and target.arrowType() == Qt.ArrowType.NoArrow
            and not target.findChild(_Mark)
        ):
            _mark_when_checked(target)
        return super().polish(target)


class _Mark(QWidget):
    """A coloured edge on the chosen tab or tool, which Fusion hardly sets apart."""

    def __init__(self, owner: QWidget) -> None:
        super().__init__(owner, autoFillBackground=True)
        self.setBackgroundRole(Role.Link)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)


def _mark_when_checked(button: QToolButton) -> None:
    mark = _Mark(button)
    mark.setGeometry(0, 0, button.screen().size().width(), 3)  # The button cuts it to its own width.
    mark.setVisible(button.isChecked())
    button.toggled.connect(mark.setVisible)


class _TabMark(_Mark):
    def __init__(self, tabs: QTabBar) -> None:
        super().__init__(tabs)
        tabs.installEventFilter(self)

    def eventFilter(self, tabs: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Paint and isinstance(tabs, QTabBar):
            tab = tabs.tabRect(tabs.currentIndex())
            self.setGeometry(tab.left(), tab.top(), tab.width(), 3)
        return False


class _FocusRing(QWidget):
    """Fusion shows the focus faintly, and on some controls not at all."""

    def __init__(self, control: QWidget) -> None:
        super().__init__()
        self.setAttribute(Qt.WidgetAttribute.WA_NoChildEventsForParent)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setParent(control)
        control.installEventFilter(self)

    def eventFilter(self, _control: QObject, event: QEvent) -> bool:
        if isinstance(event, QResizeEvent):
            self.resize(event.size())
        return False

    def paintEvent(self, _event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for role, inset, width in ((Role.Base, 2.5, 1), (Role.Link, 1, 2)):
                painter.setPen(QPen(QApplication.palette().color(role), width))
                painter.drawRoundedRect(QRectF(self.rect()).adjusted(inset, inset, -inset, -inset), 2, 2)


def _move_focus_ring(old: QWidget | None, new: QWidget | None) -> None:
    """It shows only where the keyboard has brought the focus."""
    if old and (ring := _ring_of(old)):
        ring.hide()
    if new and new.window().testAttribute(Qt.WidgetAttribute.WA_KeyboardFocusChange):
        ring = _ring_of(new) or _FocusRing(new)
        ring.resize(new.size())
        ring.raise_()
        ring.show()


def _ring_of(control: QWidget) -> _FocusRing | None:
    return control.findChild(_FocusRing, options=Qt.FindChildOption.FindDirectChildrenOnly)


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
