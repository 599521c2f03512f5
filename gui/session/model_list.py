"""The list from which a model is chosen."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox

from counterlens.core import ModelChoice
from counterlens.core.models.catalog import BUILT_IN
from counterlens.core.project.subject import OpenRequest
from counterlens.gui.session.workbench import Workbench
from counterlens.gui.widgets.controls import configure, widen_list


class ModelList(QComboBox):
    """It shows the open model, also after another failed to load."""

    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        configure(self, accessibleName="Model", placeholderText="Choose a model…", minimumContentsLength=7)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self._workbench = workbench
        self.activated.connect(self._choose)
        workbench.opening_ended.connect(self.refresh)
        self.refresh()

    def refresh(self) -> None:
        model, own = self._workbench.document.subject.model, self._workbench.own_models
        if model and model.source not in BUILT_IN:
            own[model.source] = model
        self.clear()
        for name, built_in in BUILT_IN.items():
            download = f" ({built_in.download_megabytes} MB download)" if built_in.needs_download else ""
            self.addItem(name + download, name)
            self.setItemData(self.count() - 1, built_in.description, Qt.ItemDataRole.ToolTipRole)
        for source in own:
            self.addItem(Path(source).name, source)
        widen_list(self)
        self.setCurrentIndex(self.findData(model.source) if model else -1)

    def _choose(self, index: int) -> None:
        source = self.itemData(index)
        self._workbench.open(OpenRequest(model=self._workbench.own_models.get(source) or ModelChoice(source)))
