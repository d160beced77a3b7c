"""What a user asks of a report."""

from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Literal

from xlbayes_reports.files import Reading
from xlbayes_workbooks.templates._groups import Best, Outcome

# A failure at 5 was found by then, was nearer to 5 than to 4 or 6, or came before 6.
Ages = Literal["inspected", "rounded", "completed"]

_OF_THE_FILE = ("path", "decimal_mark", "reading")
_FLAGS = {"metrics": "value", "guardrails": "guardrail", "covariates": "covariate", "from_new": "from-new"}


@dataclass(frozen=True)
class Request:
    """The options of `xlbayes report`, as typed. What is not given is worked out from the file."""

    path: Path
    group: str | None = None
    metrics: tuple[str, ...] = ()  # the first is the primary one
    size: str | None = None  # a column, or a number for every row
    sd: str | None = None
    control: str | None = None
    outcome: Outcome | None = None
    best: Best | None = None
    unit: str | None = None
    date: str | None = None
    cumulative: bool | None = None
    guardrails: tuple[str, ...] = ()  # such as "stayed:-3%"
    by: tuple[str, ...] = ()
    where: tuple[str, ...] = ()  # such as "country=DE"
    covariates: tuple[str, ...] = ()
    cap: str | None = None  # such as "99.9%" or "500"
    failed: str | None = None
    count: str | None = None
    ages: Ages | None = None
    from_new: bool | None = None  # whether a log of repairs began when its units were new
    decimal_mark: str | None = None
    reading: Reading = field(default_factory=Reading)

    @property
    def value(self) -> str | None:
        return self.metrics[0] if self.metrics else None

    def options(self) -> dict[str, str]:
        """The flag of each field that was given. A second --value is the option `several_metrics`."""
        given = {
            each.name: f"--{_FLAGS.get(each.name, each.name)}"
            for each in fields(self)
            if each.name not in _OF_THE_FILE and getattr(self, each.name) != each.default
        }
        return given | ({"several_metrics": "a second --value"} if len(self.metrics) > 1 else {})
