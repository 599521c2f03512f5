"""Controls that only some pictures need: their page, their region of a slide, and their values or channels."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QSizePolicy, QSpinBox, QWidget

from counterlens.core.project.document import Change, Document
from counterlens.gui.widgets.controls import button, configure, row

PROMPTS = {"range": "Choose a range…", "view": "Choose a view…", "channels": "Choose colours…"}


class PictureParts(QWidget):
    page_chosen = Signal(int)
    region_wanted = Signal()
    mapping_wanted = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.page = configure(QSpinBox(), minimum=1, keyboardTracking=False, accessibleName="Page or frame")
        self.page.valueChanged.connect(lambda number: self.page_chosen.emit(number - 1))
        self.region = button("Region…", self.region_wanted.emit)
        self.mapping = button("", self.mapping_wanted.emit)
        self.setLayout(row(self.page, self.region, self.mapping, spacing=4))
        for control in (self.region, self.mapping):
            control.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        document.listen(Change.PICTURE | Change.MODEL | Change.SCORES, self.refresh)

    def refresh(self) -> None:
        """Also puts the page back after another could not be opened."""
        subject = self._document.subject
        picture = subject.picture
        header = picture.header if picture else None
        self.setVisible(bool(picture and header and (header.pages > 1 or header.is_slide or picture.deep)))
        if not (picture and header):
            return
        self.page.blockSignals(True)
        configure(self.page, maximum=header.pages, value=picture.part.page + 1, suffix=f" of {header.pages}")
        self.page.setPrefix("" if picture.deep else "Page ")
        self.page.blockSignals(False)
        configure(self.page, visible=header.pages > 1, enabled=subject.file is not None, toolTip="Page or frame")
        configure(self.region, visible=header.is_slide, enabled=subject.file is not None)
        configure(self.mapping, visible=picture.deep is not None, enabled=subject.classifier is not None)
        is_alone = header.pages == 1 and not header.is_slide
        if subject.classifier and (question := picture.question(subject.classifier.profile.deep)):
            self.mapping.setText(PROMPTS[question.subject])
        elif picture.deep and picture.deep.channels:
            self.mapping.setText("Channels…")
        else:
            self.mapping.setText(f"{'Values ' * is_alone}{picture.span}…")
        self.mapping.setToolTip(f"Values from {picture.span} span the grey scale")
