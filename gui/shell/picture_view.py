"""The view of one picture: the headline, the tools and the stage, with one column beside them."""

from PySide6.QtWidgets import QFrame, QWidget

from counterlens.gui.results.column import WIDTH
from counterlens.gui.results.stage import Stage
from counterlens.gui.shell.modes import Modes
from counterlens.gui.widgets.controls import column, configure, row


class PictureView(QWidget):
    def __init__(self, stage: Stage, toolbox: QWidget, part_bar: QWidget, source: QWidget, modes: Modes) -> None:
        super().__init__()
        tools = row(toolbox, stage.switch)
        tools.setStretch(0, 1)
        tools.setContentsMargins(0, 0, 4, 0)
        main = column(modes.headline, tools, stage, part_bar, spacing=0)
        main.setStretchFactor(stage, 1)
        self.column = configure(QFrame(), minimumWidth=WIDTH, maximumWidth=WIDTH)
        self.column.setLayout(side := column(source, modes, spacing=0))
        side.setStretchFactor(modes, 1)
        self.setLayout(row(main, self.column, spacing=0))
