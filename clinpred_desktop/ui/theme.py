"""Light and dark: the style sheet, the palette and tinted icons."""

from dataclasses import asdict
from functools import cache
from string import Template

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtGui import QColor, QGuiApplication, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QAbstractButton, QApplication

from clinpred_desktop.files import RESOURCES
from clinpred_desktop.reports.pictures.ink import DARK, LIGHT, Ink, load_fonts, typeface
from clinpred_desktop.workflows.settings import Appearance

GREY = "#7d8b96"  # Reads as faint on light and on dark.
_ICONS = RESOURCES / "icons"
_in_use: list[Ink] = []


def ink() -> Ink:
    return _in_use[0]


def apply(appearance: Appearance) -> None:
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    system_is_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
    chosen = DARK if appearance == "dark" or (appearance == "system" and system_is_dark) else LIGHT
    if _in_use == [chosen]:
        return
    if not _in_use:
        load_fonts()
        app.setFont(typeface(13))
    _in_use[:] = [chosen]
    app.setPalette(_palette(chosen))
    sheet = Template((RESOURCES / "window.qss").read_text(encoding="utf-8"))
    tick = "tick-dark" if chosen is DARK else "tick-light"
    app.setStyleSheet(sheet.safe_substitute(asdict(chosen), icons=_ICONS.as_posix(), tick=tick))
    for widget in app.allWidgets():
        if isinstance(widget, QAbstractButton) and widget.property("icon_name"):
            set_icon(widget, widget.property("icon_name"))


def _palette(colours: Ink) -> QPalette:
    palette, role = QPalette(QColor(colours.surface), QColor(colours.page)), QPalette.ColorRole
    for roles, colour in (
        ((role.WindowText, role.Text, role.ButtonText), colours.text),
        ((role.Base,), colours.surface),
        ((role.AlternateBase,), colours.sunken),
        ((role.PlaceholderText,), GREY),
        ((role.Highlight, role.Link, role.Accent), colours.accent),
        ((role.HighlightedText,), colours.on_accent),
    ):
        for one in roles:
            palette.setColor(one, QColor(colour))
    return palette


@cache
def picture(name: str, colour: str, size: int) -> QPixmap:
    """Drawn for the sharpest screen that is attached."""
    ratio = max((screen.devicePixelRatio() for screen in QGuiApplication.screens()), default=1)
    pixmap = QPixmap(round(size * ratio), round(size * ratio))
    pixmap.fill(Qt.GlobalColor.transparent)
    svg = (_ICONS / f"{name}.svg").read_bytes().replace(b"currentColor", colour.encode())
    with QPainter(pixmap) as painter:
        QSvgRenderer(QByteArray(svg)).render(painter)
    pixmap.setDevicePixelRatio(ratio)
    return pixmap


def set_icon(button: QAbstractButton, name: str) -> None:
    colours, size, role = ink(), button.iconSize().width(), button.property("role")
    usual = {"primary": colours.on_accent, "link": colours.accent}.get(role, colours.muted)
    icon = QIcon(picture(name, usual, size))
    if button.isCheckable():
        icon.addPixmap(picture(name, colours.accent, size), QIcon.Mode.Normal, QIcon.State.On)
    button.setProperty("icon_name", name)
    button.setIcon(icon)
