import folders
from counterlens.gui.studies.dialog import StudyDialog
from toys import NEUTROPHIL


def test_its_models_are_its_own_and_a_comparison_needs_both(app, tmp_path):
    folder = folders.spotted(tmp_path, 3).folder
    app.open(NEUTROPHIL)
    editors = app.document.subject.classifier
    app.window.studies.ask(compare=True)
    app.settle()
    app.activate()
    dialog = app.window.findChild(StudyDialog)
    assert dialog.against.classifier is editors and dialog.model.models.hasFocus() and "Compare" in dialog.windowTitle()
    assert not (dialog.form.isVisible() or dialog.out.isVisible())
    fields = (dialog.model, dialog.folder, dialog.parts, dialog.advanced_button, dialog.start_button.parent())
    places = [each.geometry() for each in fields]
    dialog.folder.edit.setText(str(NEUTROPHIL.parent))
    assert "new model" in dialog.remark.text() and not dialog.start_button.isEnabled()
    app.choose(dialog.model.models, "blood-cells-flawed")
    app.settle()
    assert dialog.start_button.isEnabled() and app.document.subject.classifier is editors
    assert (dialog.plan().model.source, dialog.plan().against.source) == ("blood-cells-flawed", "blood-cells")
    dialog.folder.edit.setText(str(folder))
    app.settle()
    assert dialog.inventory.table.topLevelItemCount() and [each.geometry() for each in fields] == places

    (tmp_path / "broken.onnx").write_text("no model")
    app.give_file(tmp_path / "broken.onnx", dialog.model.open_button.click)
    assert "broken.onnx" in dialog.remark.text() and not dialog.start_button.isEnabled()
    dialog.reject()
