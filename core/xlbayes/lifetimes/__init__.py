"""How long things last, from the ages at which some failed and others were still running."""

from xlbayes.lifetimes.inspected import InspectedLife
from xlbayes.lifetimes.observed import ObservedLife
from xlbayes.lifetimes.record import Lives
from xlbayes.lifetimes.service import Service
from xlbayes.lifetimes.weibull import WeibullLife

__all__ = ["InspectedLife", "Lives", "ObservedLife", "Service", "WeibullLife"]
