"""Typing a model in through the window."""

import json
from pathlib import Path

from clinpred_desktop.ui.widgets import Choice

_COX = Path(__file__).parents[1] / "data" / "reference" / "cox.json"
ROTTERDAM_INPUTS = {
    "age": ("Age", "Number", "years", "20 to 90"),
    "meno": ("Past the menopause", "Yes or no"),
    "size": ("Tumour size", "Category", None, "<=20; 20-50; >50"),
    "grade3": ("Grade 3", "Yes or no"),
    "nodes": ("Positive nodes", "Number", None, "0 to 60"),
    "pgr": ("Progesterone receptors", "Number", None, "0 to 5000"),
    "hormon": ("Hormone treatment", "Yes or no"),
}


def cox_reference(name):
    return next(c for c in json.loads(_COX.read_text("utf-8")) if c["id"] == name)


class Typist:
    def __init__(self, user, form=None):
        self.user = user
        user.click(user.go("Models").type_in)
        self.dialog = user.dialog("Type in a model")
        if form:
            user.pick(self.dialog.form, form)

    def page(self, title):
        self.dialog.tabs.setCurrentIndex(list(self.dialog.pages).index(title))
        return self.dialog.pages[title]

    def enter(self, field, text):
        (self.user.pick if isinstance(field, Choice) else self.user.type)(field, text)

    def fill(self, title, **texts):
        page = self.page(title)
        for place, text in texts.items():
            self.enter(page.fields[place], text)

    def rows(self, title, place, rows):
        """None leaves a cell as it is."""
        table = self.page(title).fields[place]
        for at, texts in enumerate(rows):
            for cell, text in zip(table.rows[at].cells, texts, strict=False):
                if text is not None:
                    self.enter(cell, text)

    def paste(self, text):
        self.user.click(self.page("Terms").buttons["paste"])
        dialog = self.user.dialog("Paste a table")
        dialog.text.setPlainText(text)
        return dialog

    def find_inputs(self, described):
        self.user.click(self.page("Inputs").buttons["find"])
        names = [row.texts[0] for row in self.page("Inputs").fields["inputs"].rows[:-1]]
        self.rows("Inputs", "inputs", [(None, *described.get(name, ())) for name in names])

    def example(self, values, *results):
        panel = self.dialog.example
        for name, text in values.items():
            self.enter(panel.values[name], text)
        for field, text in zip(panel.results.values(), results, strict=True):
            self.enter(field, text)

    def save(self):
        self.user.click(self.dialog.primary)
        assert not self.user.dialogs("Type in a model"), self.dialog.problem.text()
        return self.user.go("Models").library.current


def type_rotterdam(user, reference="rotterdam_plain_terms", name="Rotterdam"):
    """Returns the typist, with all of it typed and not yet saved."""
    case = cox_reference(reference)
    expected, typist = case["expected"], Typist(user, "Cox")
    paper = "Royston P, Altman DG. BMC Med Res Methodol 2013;13:33"
    typist.fill("About", name=name, citation=paper, happens="relapse or die")
    lines = [f"{c['term']} {c['estimate']} {c['se']}" for c in expected["coefficients"]]
    user.click(typist.paste("\n".join(["coef se(coef)", *lines])).primary)
    typist.find_inputs(ROTTERDAM_INPUTS)
    typist.fill("Baseline", time_unit="days")
    baseline = expected["baseline_at_zero"][-1]
    typist.rows("Baseline", "baseline", [(str(baseline["time"]), str(baseline["survival"]))])
    values = {
        name: ("No", "Yes")[value] if "Yes or no" in ROTTERDAM_INPUTS[name] else str(value)
        for name, value in case["new_cases"][1].items()
        if name != "name"
    }
    typist.example(values, f"{100 * expected['predictions'][1]['risk']:.4f}")
    return typist


def type_in_rotterdam(user, reference="rotterdam_plain_terms", name="Rotterdam"):
    """Leaves it selected in Models, and returns it."""
    return type_rotterdam(user, reference, name).save()
