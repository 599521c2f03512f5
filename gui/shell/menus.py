"""The menu bar, and with it every shortcut."""

from functools import partial
from importlib.metadata import version
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QMessageBox

from counterlens.core.examples import EXAMPLES
from counterlens.core.project.document import Change
from counterlens.gui.segments.comparisons import COMPARISONS
from counterlens.gui.shell.modes import PARTS
from counterlens.gui.shell.welcome import example_caption
from counterlens.gui.widgets.controls import add_action, as_caption, configure
from counterlens.gui.widgets.theme import THEMES
from counterlens.resources import RESOURCES

if TYPE_CHECKING:
    from counterlens.gui.shell.window import MainWindow

Key = QKeySequence.StandardKey


def build_menus(window: "MainWindow") -> None:
    _file(window.menus["File"], window)
    _edit(window.menus["Edit"], window)
    _segments(window.menus["Segments"], window)
    _explain(window.menus["Explain"], window)
    _view(window.menus["View"], window)
    add_action(window.menus["Help"], "&About Counterlens", partial(_about, window))


def _file(menu: QMenu, window: "MainWindow") -> None:
    opener, workbench, document = window.opener, window.workbench, window.workbench.document
    add_action(menu, "&Open Picture or Project…", opener.ask_for_picture, Key.Open)
    add_action(menu, "Open &Model…", opener.ask_for_model, "Ctrl+Shift+O")
    set_up = add_action(menu, "Set &Up the Model…", opener.models.adjust_model)
    document.listen(Change.MODEL, lambda: set_up.setEnabled(document.subject.classifier is not None))
    recent, examples = menu.addMenu("Open &Recent"), menu.addMenu("Open E&xample")
    recent.aboutToShow.connect(partial(_list_recent, recent, window))
    examples.aboutToShow.connect(partial(_list_examples, examples, window))
    menu.addSeparator()
    add_action(menu, "Study a &Folder…", window.studies.ask, "Ctrl+Shift+F")
    add_action(menu, "Compare T&wo Models…", partial(window.studies.ask, compare=True))
    add_action(menu, "Open a S&tudy…", window.studies.ask_to_open)
    menu.addSeparator()
    for action in (
        add_action(menu, "&Save Project", window.projects.save, Key.Save),
        add_action(menu, "Save Project &As…", partial(window.projects.save, ask=True), "Ctrl+Shift+S"),
    ):
        document.listen(Change.PICTURE, partial(_enable_with_picture, action, window))
    locate = add_action(menu, "&Locate the Project's Model…", window.projects.locate_model)
    document.listen(Change.FILE, lambda: locate.setVisible(document.missing_model is not None))
    menu.addMenu(window.exporter.menu)
    numbering = add_action(
        menu, "&Number Pictures in Exports", lambda: workbench.number_pictures(numbering.isChecked())
    )
    configure(numbering, checkable=True, checked=workbench.file_names.numbered)
    add_action(menu, "Delete &Kept Work…", window.projects.forget_kept_work)
    menu.addSeparator()
    add_action(menu, "&Quit", window.close, "Ctrl+Q")


def _enable_with_picture(target: QAction | QMenu, window: "MainWindow") -> None:
    target.setEnabled(window.workbench.document.subject.picture is not None)


def _list_recent(menu: QMenu, window: "MainWindow") -> None:
    menu.clear()
    paths = window.workbench.preferences.recent_files
    for path in paths:
        add_action(menu, as_caption(f"{path.name}  ({path.parent.name})"), partial(window.opener.open_files, [path]))
    menu.addSeparator()
    add_action(menu, "&Clear the List", partial(window.workbench.preferences.set_recent_files, [])).setEnabled(
        bool(paths)
    )


def _list_examples(menu: QMenu, window: "MainWindow") -> None:
    menu.clear()
    for example in EXAMPLES:
        add_action(menu, "{} ({})".format(*example_caption(example)), partial(window.show_example, example))


def _edit(menu: QMenu, window: "MainWindow") -> None:
    add_action(menu, "&Paste Picture", window.opener.paste, Key.Paste)
    copy = add_action(menu, "&Copy the Sentence", window.exporter.copy_sentence, "Ctrl+Shift+C")
    window.modes.results_shown.connect(copy.setEnabled)
    copy.setEnabled(False)


def _segments(menu: QMenu, window: "MainWindow") -> None:
    document, exchange = window.workbench.document, window.exchange
    add_action(menu, "&Import…", exchange.ask_for_mask)
    add_action(menu, "Export as a Label Ma&p…", partial(exchange.export, ".png", "16-bit label map"))
    add_action(menu, "Export for label&me…", partial(exchange.export, ".json", "labelme file"))
    document.listen(Change.PICTURE, partial(_enable_with_picture, menu, window))


def _explain(menu: QMenu, window: "MainWindow") -> None:
    document, modes = window.workbench.document, window.modes
    add_action(menu, "Ask about &Segments", lambda: modes.setCurrentIndex(0), "Ctrl+1")
    add_action(window.menus["Parts"], "Show the Parts Ta&b", lambda: modes.setCurrentIndex(PARTS), "Ctrl+3")
    explain = add_action(menu, "&Explain", window.explain, "Ctrl+E", "Ctrl+Return")
    document.listen(Change.SCORES, lambda: explain.setEnabled(document.subject.view is not None))
    add_action(menu, "&Cancel", window.escape, "Esc")
    menu.addSeparator()
    comparisons = QActionGroup(menu, exclusionPolicy=QActionGroup.ExclusionPolicy.None_)
    for kind, title in COMPARISONS.items():
        comparisons.addAction(add_action(menu, f"{title}…", partial(window.comparisons.open, kind)))
    window.question.more_button.setMenu(more := QMenu(window))
    more.addActions(comparisons.actions())
    document.listen(Change.SCORES, lambda: comparisons.setEnabled(document.subject.view is not None))
    menu.addSeparator()
    playback = QActionGroup(menu, exclusionPolicy=QActionGroup.ExclusionPolicy.None_)
    playback.addAction(add_action(menu, "&Play or Pause", lambda: window.stage.player.toggle(), "F5"))
    playback.addAction(add_action(menu, "One Step &Back", lambda: window.stage.player.step(-1), "Ctrl+,"))
    playback.addAction(add_action(menu, "One Step &On", lambda: window.stage.player.step(1), "Ctrl+."))
    modes.results_shown.connect(playback.setEnabled)
    playback.setEnabled(False)


def _view(menu: QMenu, window: "MainWindow") -> None:
    canvas = window.canvas
    add_action(menu, "Zoom &In", partial(canvas.zoom, 1.5), Key.ZoomIn, "Ctrl+=")
    add_action(menu, "Zoom &Out", partial(canvas.zoom, 1 / 1.5), Key.ZoomOut)
    add_action(menu, "&Fit the Picture", canvas.fit, "Ctrl+0")
    menu.addSeparator()
    menu.addActions([*window.stage.views.values(), window.stage.as_seen])
    menu.addSeparator()
    outlines = add_action(menu, "Segment O&utlines", lambda: canvas.set_outlines_shown(outlines.isChecked()), "O")
    outlines.setCheckable(True)
    outlines.setChecked(True)
    themes = menu.addMenu("&Theme")
    group = QActionGroup(themes)
    for theme in THEMES:
        action = group.addAction(add_action(themes, f"&{theme}", partial(window.set_theme, theme)))
        action.setCheckable(True)
        action.setChecked(theme == window.theme)


def _about(window: "MainWindow") -> None:
    credits = (RESOURCES / "CREDITS.md").read_text(encoding="utf-8").replace("# ", "### ")
    box = configure(QMessageBox(window), windowTitle="About Counterlens", textFormat=Qt.TextFormat.MarkdownText)
    box.setText(f"## Counterlens {version('counterlens')}\n\nMIT licence.\n\n{credits}")
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()
