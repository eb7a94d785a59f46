"""Validating and updating the model that is selected in Models, as a user would."""


def open_sheet(user, dialog, path, outcome, event, time=None):
    user.will_choose(path)
    user.click(dialog.choose)
    user.pick(dialog.outcome.column, outcome)
    user.pick(dialog.outcome.details.levels[event], "The event")
    if time:
        user.pick(dialog.outcome.details.time, time)
    user.pick(dialog.overlap, "No")


def validate(user, path, outcome, event, time=None):
    """Gives the report's dialog, left open."""
    models = user.go("Models")
    title = models.library.current.title
    user.click(models.validate)
    dialog = user.dialog("Validate on my data")
    open_sheet(user, dialog, path, outcome, event, time)
    user.click(dialog.primary)
    return user.dialog(title)


def update(user, report, way):
    """From a validation's report. Gives the new version, which is left selected in Models."""
    user.click(report.updating)
    return choose_update(user, way)


def choose_update(user, way):
    dialog = user.dialog("Choose an update")
    user.until(lambda: dialog.ways)
    user.click(dialog.ways[way])
    user.click(dialog.primary)
    user.until(lambda: not user.dialogs())
    return user.go("Models").library.current
