"""Every control on every screen has a name, and a way to it from the keyboard."""

import numpy as np
import parted
import pytest
import rivals
import tifffile
from PySide6 import QtWidgets as Q
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QAction, QColor, QKeyEvent, QTextLayout
from PySide6.QtTest import QTest

from counterlens.core import run, run_study
from counterlens.gui.editor.exchange import PlacementDialog
from counterlens.gui.widgets.theme import Role
from driver import NO_KEY
from scans import write_slide
from toys import DOT, DOTTED

WHOLES = (Q.QComboBox, Q.QAbstractSpinBox, Q.QLineEdit, Q.QAbstractItemView, Q.QTextEdit, Q.QPlainTextEdit)
"""The widgets inside these are Qt's own."""
CONTROLS = (*WHOLES, Q.QAbstractButton, Q.QSlider, Q.QTabBar)


def owners(widget):
    while not widget.isWindow():
        yield (widget := widget.parentWidget())


def plain(text):
    return text.replace("&", "").replace("…", "").strip().casefold()


def controls_in(window):
    for each in window.findChildren(Q.QWidget):
        is_own = type(each).__module__.startswith("counterlens") and each.focusPolicy() & Qt.FocusPolicy.TabFocus
        is_usable = each.isVisible() and each.isEnabled() and each.window() is window
        is_inner = any(isinstance(owner, WHOLES) for owner in owners(each)) or each.objectName().startswith(
            ("qt_toolbar", "qt_menubar", "Scroll")
        )
        if (
            is_usable
            and not is_inner
            and (isinstance(each, CONTROLS) or (is_own and not isinstance(each, Q.QScrollArea | Q.QTabWidget)))
        ):
            yield each


def name_of(control):
    if isinstance(control, Q.QTabBar) and all(map(control.tabText, range(control.count()))):
        return control.tabText(0)
    text = control.text() if isinstance(control, Q.QAbstractButton) else ""
    labels = (each.text() for each in control.window().findChildren(Q.QLabel) if each.buddy() is control)
    return plain(control.accessibleName() or text or "".join(labels))


def tabbed_through(window):
    """What the Tab key reaches, and the control that it cannot leave. A page first steps through its links."""
    reached = [window.focusWidget() or window]
    while reached[-1] not in reached[:-1]:
        for _ in range(300):
            Q.QApplication.sendEvent(reached[-1], QKeyEvent(QEvent.Type.KeyPress, Qt.Key.Key_Tab, NO_KEY, "\t"))
            if window.focusWidget() is not reached[-1]:
                break
        reached.append(window.focusWidget())
    return reached, reached[-1] if reached[-1] is reached[-2] else None


def commands_of(window):
    """The actions that have a shortcut, or that stand in the menus now on show."""
    entries = [action for action in window.findChildren(QAction) if action.shortcuts()]
    menus = {menu.menuAction(): menu for menu in window.findChildren(Q.QMenu)}
    waiting = [title for bar in window.findChildren(Q.QMenuBar) for title in bar.actions() if title.isVisible()]
    while waiting:
        entries.append(entry := waiting.pop())
        waiting += menus[entry].actions() if entry in menus else []
    return {*entries, *(plain(each.text()) for each in entries)} - {""}


def faults(window):
    window.activateWindow()
    assert QTest.qWaitForWindowActive(window)
    controls, (reached, trap), commands = list(controls_in(window)), tabbed_through(window), commands_of(window)
    for control in controls:
        name = name_of(control)
        where = [type(each).__name__ for each in owners(control) if type(each).__module__.startswith("counterlens")]
        what = f"{type(control).__name__} “{name}” in {where[0] if where else window.windowTitle()}"
        if not name:
            yield f"{what} has no name"
        if control is trap and len(controls) > 1:
            yield f"{what} keeps the Tab key"
        ways = [control, control.focusProxy()]
        if isinstance(control, Q.QAbstractButton) and (control.group() or control.autoExclusive()):  # By the arrows.
            ways += control.group().buttons() if control.group() else control.parent().findChildren(type(control))
        has_command = isinstance(control, Q.QAbstractButton) and (
            not control.shortcut().isEmpty() or not commands.isdisjoint([*control.actions(), name])
        )
        if not (has_command or any(way in reached for way in ways if way)):
            yield f"{what} is out of the keyboard's reach"


def pages(app, holder):
    """Shows each tab in turn, with all unfolded."""
    for fold in holder.findChildren(Q.QToolButton):
        if fold.arrowType() == Qt.ArrowType.RightArrow:
            fold.click()
    app.settle()
    yield holder.window()
    for tabs in [each for each in holder.findChildren(Q.QTabWidget) if each.isVisible()]:
        for at in filter(tabs.isTabEnabled, range(tabs.count())):
            tabs.setCurrentIndex(at)
            yield from dialog(app, holder.window())
            yield holder.window()


def opened_by(window):
    return [each for each in window.findChildren(Q.QWidget) if each.isWindow() and each.isVisible()]


def dialog(app, over):
    app.settle()
    for shown in opened_by(over):
        yield from pages(app, shown)
        shown.close()


def picture_screens(app, tmp_path):
    window = app.window
    yield window
    app.open(DOTTED, "blood-cells-flawed")
    app.drag(DOT)
    app.name("dot")
    app.explain()
    app.drag(DOT)
    for action in (action for tool, action in window.toolbox.tool_actions.items() if tool.options):
        action.trigger()
        yield from dialog(app, window)
        yield window
    window.modes.setCurrentIndex(1)
    app.settle()
    app.click(window.attributes.explain_button)
    yield from pages(app, window.picture_view)


def study_screens(app, tmp_path):
    for name, plan in (("parts", parted.plan(tmp_path, parted.tint_model(tmp_path), 4)), ("two", None)):
        (tmp_path / name).mkdir()
        run(run_study(plan or rivals.one_job(tmp_path / name), out := tmp_path / name / "out"))
        app.window.studies.open(out)
        app.settle()
        yield from pages(app, app.window.studies.views[out])


def dialogs(app, tmp_path):
    tifffile.imwrite(tmp_path / "deep.tif", np.tile(np.arange(64, dtype=np.uint16) * 32, (64, 1)))
    write_slide(tmp_path / "slide.svs")
    app.open(DOTTED)
    window = app.window
    for show in (
        lambda: window.studies.ask(DOTTED.parent),
        lambda: app.menu("Set Up the Model"),
        lambda: app.menu("Manual"),
        lambda: app.menu("Train"),
        lambda: window.comparisons.show(),
        lambda: PlacementDialog(window).open(),
        lambda: app.drop(tmp_path / "deep.tif"),
        lambda: app.drop(tmp_path / "slide.svs"),
    ):
        show()
        app.settle()
        assert opened_by(window)
        yield from dialog(app, window)


@pytest.mark.parametrize("screens", [picture_screens, study_screens, dialogs])
def test_every_control_has_a_name_and_a_keyboard_path(app, tmp_path, screens):
    found = sorted({fault for window in screens(app, tmp_path) for fault in faults(window)})
    assert not found, "\n".join(found)


def test_the_walk_finds_each_kind_of_fault(qtbot):
    qtbot.addWidget(window := Q.QWidget())
    layout = Q.QVBoxLayout(window)
    for control in (
        Q.QLineEdit(),
        Q.QPushButton("Go", focusPolicy=Qt.FocusPolicy.NoFocus),
        Q.QTextEdit(accessibleName="Notes"),
    ):
        layout.addWidget(control)
    window.show()
    assert [fault.split()[-1] for fault in faults(window)] == ["name", "reach", "key"]


def contrast(a: QColor, b: QColor):
    """As WCAG defines it."""
    levels = np.array([a.getRgbF()[:3], b.getRgbF()[:3]])
    linear = np.where(levels <= 0.04045, levels / 12.92, ((levels + 0.055) / 1.055) ** 2.4)
    darker, lighter = sorted(linear @ (0.2126, 0.7152, 0.0722))
    return (lighter + 0.05) / (darker + 0.05)


@pytest.mark.parametrize("theme", ["Light", "Dark"])
def test_text_stands_out_and_the_focus_shows(app, theme):
    app.window.set_theme(theme)
    palette = Q.QApplication.palette()
    for ground in map(palette.color, (Role.Window, Role.Base, Role.Button)):
        for ink in (Role.Text, Role.PlaceholderText, Role.BrightText, Role.Link):
            assert contrast(palette.color(ink), ground) >= 4.5
        assert contrast(palette.color(palette.ColorGroup.Disabled, Role.Text), ground) >= 3
    assert contrast(palette.color(Role.HighlightedText), palette.color(Role.Highlight)) >= 4.5
    app.open(DOTTED)
    (fold := app.window.segments.fold).setFocus()
    edges = []
    for keys in ("Tab", "Shift+Tab", "Tab"):
        app.key(keys)
        edges.append(fold.grab().toImage().pixelColor(20, 1) == palette.color(Role.Link))
    assert edges == [False, True, False]


def test_every_script_of_the_pdf_shows_in_the_window(app):
    layout = QTextLayout("中性粒细胞 한국어 ไทย हिन्दी አማርኛ", app.window.font())
    layout.beginLayout()
    layout.createLine()
    layout.endLayout()
    glyphs = [glyph for each in layout.glyphRuns() for glyph in each.glyphIndexes()]
    assert len(glyphs) > 15 and all(glyphs)
