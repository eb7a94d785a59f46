"""A fault in small print, under the field that caused it."""

from clinpred_desktop.ui.widgets import Banner
from clinpred_desktop.workflows.faults import Fault


def show_fault(banner: Banner, fault: Fault | None, *, insist: bool) -> None:
    """A blank is not called an error until the user tries to go on."""
    gentle = fault is not None and fault.blank and not insist
    banner.say(fault.text if fault else "", "hint" if gentle else "hint-error")
