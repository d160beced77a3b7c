"""Which arm's name says that it is the control."""

import re
from collections.abc import Sequence

from xlbayes_udfs.cells.labels import folded, label

# Best first: a name that starts with one of these, and then one such as "B (control)".
_CONTROLS = (
    *("control", "ctrl", "baseline", "original", "hold ?out", "placebo", "current", "default", "old"),
    *("kontroll", "contrôle", "témoin", ".*(control|ctrl|baseline)"),
    *("champion", "(usual|standard)( ?care)?$", "existing", "legacy", "status.?quo", "bau$", "untreated"),
    *("cont$", "ctl$", "before$", "pre.?(test)?$", "none$"),
)


def place_of_control(names: Sequence[object]) -> int | None:
    texts = [folded(label(name)).removesuffix(".") for name in names]
    return next((at for word in _CONTROLS for at, text in enumerate(texts) if re.match(word, text)), None)
