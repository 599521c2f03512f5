"""A new study's model, and the one that it is compared with. Choosing either leaves the editor's model alone."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from counterlens.core import Classifier, ModelChoice
from counterlens.core.models.catalog import BUILT_IN, open_model
from counterlens.core.models.setup import Setup
from counterlens.core.studies.baseline import load_baseline
from counterlens.gui.session.projects import MODEL_FILTER
from counterlens.gui.session.workbench import Workbench
from counterlens.gui.tasks.lanes import Lane
from counterlens.gui.widgets.controls import button, choice, configure, row, widen_list

AskForSetUp = Callable[[Workbench, QWidget, Setup, Callable[[ModelChoice], object]], object]
TIP = "An earlier model, which is studied on the same pictures to show what has been fixed and what is newly wrong"


class ModelField(QWidget):
    """`lack` is what keeps the chosen model from being used, and ends in an ellipsis while it loads."""

    changed = Signal()

    def __init__(self, workbench: Workbench, loading: Lane, ask_for_set_up: AskForSetUp, name: str) -> None:
        super().__init__()
        self._workbench, self._loading, self._ask_for_set_up = workbench, loading, ask_for_set_up
        self.classifier: Classifier | None = None
        self.lack = self._source = ""
        self._is_optional = False
        self.models = configure(choice(name, {}), placeholderText="Choose a model…")
        self.open_button = configure(button("Open…", self._ask_for_file), accessibleName=f"Open: {name}")
        layout = row(self.models, self.open_button)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.setFocusProxy(self.models)
        self.models.activated.connect(self._choose)
        loading.failed.connect(self._show_failure)
        self._list_models()

    @property
    def model(self) -> ModelChoice | None:
        return ModelChoice(self._source, record=self.classifier.record) if self.classifier else None

    def set_optional(self, optional: bool) -> None:
        self._is_optional = optional
        self._list_models()

    def clear(self) -> None:
        self._begin("")

    def take_the_editors(self) -> None:
        subject = self._workbench.document.subject
        if subject.model and subject.classifier:
            self._begin(subject.model.source)
            self._adopt(subject.model, subject.classifier)

    def _list_models(self) -> None:
        self.models.clear()
        if self._is_optional:
            self.models.addItem("No other model", "")
        for name, built_in in BUILT_IN.items():
            self.models.addItem(name + f" ({built_in.download_megabytes} MB download)" * built_in.needs_download, name)
        for source in dict.fromkeys([*self._workbench.own_models, self._source]):
            if source and source not in BUILT_IN:
                self.models.addItem(Path(source).name, source)
        widen_list(self.models)
        self.models.setCurrentIndex(self.models.findData(self._source))

    def _choose(self, index: int) -> None:
        source, editors = self.models.itemData(index), self._workbench.document.subject.model
        if editors and source == editors.source:
            self.take_the_editors()
        elif known := self._workbench.own_models.get(source):
            self._load(known)
        elif source:
            self._open(source)
        else:
            self.clear()

    def _ask_for_file(self) -> None:
        if path := self._workbench.dialogs.over(self).ask_to_open("Open a model", MODEL_FILTER):
            self._open(str(path.absolute()))

    def _open(self, source: str) -> None:
        self._begin(source)
        self._loading.start(open_model(source), self._load_or_ask)

    def _load_or_ask(self, setup: Setup) -> None:
        if setup.is_settled:
            self._load(ModelChoice(self._source))
            return
        self._show_lack(f"{setup.name} is not set up yet; choose it again to do so, or choose another.")
        self._ask_for_set_up(self._workbench, self, setup, self._load)

    def _load(self, model: ModelChoice) -> None:
        self._begin(model.source)
        self._loading.start(load_baseline(model), partial(self._adopt, model))

    def _begin(self, source: str) -> None:
        self._loading.drop()
        self._source, self.classifier = source, None
        self._list_models()
        self._show_lack(f"Loading {Path(source).name}…" * bool(source))

    def _adopt(self, model: ModelChoice, classifier: Classifier) -> None:
        self.classifier = classifier
        if model.source not in BUILT_IN:
            self._workbench.own_models[model.source] = model
        self._show_lack("")

    def _show_failure(self, reason: str) -> None:
        if self.classifier is None:  # Once it is loaded, the lane may do other work.
            self._show_lack(reason)

    def _show_lack(self, lack: str) -> None:
        self.lack = lack
        self.changed.emit()


class BaselineChoice(ModelField):
    def __init__(self, workbench: Workbench, loading: Lane, ask_for_set_up: AskForSetUp) -> None:
        super().__init__(workbench, loading, ask_for_set_up, "Earlier model")
        self.models.setToolTip(TIP)
        self.set_optional(True)
