"""Which column of a failure log holds what."""

from xlbayes_reports.fillers.reliability.columns.choosing import Columns, choose_columns
from xlbayes_reports.fillers.reliability.columns.labels import MOST_COMPARED

__all__ = ["MOST_COMPARED", "Columns", "choose_columns"]
