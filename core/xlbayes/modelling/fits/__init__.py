"""The families that can be fitted with every parameter unknown."""

from xlbayes.modelling.fits.base import FamilyFit
from xlbayes.modelling.fits.families import FAMILY_FITS

__all__ = ["FAMILY_FITS", "FamilyFit"]
