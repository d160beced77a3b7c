"""Arms of any continuous kind, from their densities alone."""

import numpy as np

from xlbayes.arrays import Array, flatten, take
from xlbayes.decisions.arms import FEW_ARMS, Arms
from xlbayes.numerics.landmarks import distinct, rounded, sorted_edges, thinned
from xlbayes.numerics.mesh import TOLERANCE, Curve, Mesh, integrate
from xlbayes.numerics.point import Axis

_UNDERFLOW = 1e-280


def chances_on_mesh(arms: Arms) -> Array:
    """Each arm's chance of being best; NaN where the mesh cannot vouch for it."""
    axis, count = min(group.axis for group in arms.groups), sum(arms.widths)

    def attempt(mesh: Mesh, rows: Array) -> tuple[Array, Array]:
        densities = _densities(arms.pick(rows), axis, mesh)
        beaten = np.maximum(densities.tail(arms.lowest), 5e-324)
        logs = np.log(beaten)
        rivals_beaten = np.exp(logs.sum(axis=1, keepdims=True) - logs)
        winning = Curve(mesh, densities.heights * rivals_beaten)
        chances = np.maximum(winning.total, _UNDERFLOW)[..., None]
        # An error in the mass of a panel moves the arm's own chance, and its rivals' from there on.
        shares = winning.heights / chances
        theirs = Curve(mesh, (shares.sum(axis=1, keepdims=True) - shares) / beaten).gathered(not arms.lowest)
        own = rivals_beaten.reshape(*theirs.shape, -1)[..., 0 if arms.lowest else -1] / chances
        return _vouched(mesh, winning.total, densities, winning.rough(chances), 1 / (own + abs(theirs)))

    return integrate(np.full((arms.rows, count), np.nan), _edges(arms, axis), attempt, count)


def loss_on_mesh(arms: Arms, chosen: Array) -> Array:
    """The expected loss of one arm in each experiment; NaN where the mesh cannot vouch for it."""
    axis = min(group.axis for group in arms.groups)

    def attempt(mesh: Mesh, rows: Array) -> tuple[Array, Array]:
        densities, own = _densities(arms.pick(rows), axis, mesh), (np.arange(rows.size), chosen[rows])
        unbeaten = np.log1p(-np.minimum(densities.tail(not arms.lowest), 1))
        unbeaten[own] = 0
        beaten, outdone = densities.tail(arms.lowest)[own], -np.expm1(unbeaten.sum(axis=1))
        stretch = np.exp(axis.log_stretch(axis.point(mesh.places)))
        regret = Curve(mesh, beaten * outdone * stretch)
        # An error in the mass of a panel moves the loss by that much times its distance from the arms.
        lever = Curve(mesh, beaten * stretch).gathered(arms.lowest)
        lever += Curve(mesh, outdone * stretch).gathered(not arms.lowest)
        floor = np.maximum(regret.total, _UNDERFLOW)[:, None]
        return _vouched(
            mesh, regret.total[:, None], densities, regret.rough(floor), (floor / abs(lever))[:, None]
        )

    return integrate(np.full((arms.rows, 1), np.nan), _edges(arms, axis), attempt, sum(arms.widths))[:, 0]


def _densities(arms: Arms, axis: Axis, mesh: Mesh) -> Curve:
    logs = arms.at(axis.point(mesh.places), lambda group, at: group.log_density(at) + axis.log_stretch(at))
    return Curve(mesh, np.exp(logs))


def _vouched(mesh: Mesh, results: Array, densities: Curve, rough: Array, floor: Array) -> tuple[Array, Array]:
    """The results, or NaN if an arm has mass off the mesh that could show in them; and the rough panels."""
    rough = rough | densities.rough(floor)
    # The first and the last panel lie beyond every landmark, so what they hold is a tail that goes on.
    outer = (
        densities.masses
        * ((mesh.edges[:, :-1] == mesh.edges[:, :1]) | (mesh.edges[:, 1:] == mesh.edges[:, -1:]))[:, None]
    )
    missed = (outer > TOLERANCE / 20 * floor).any(axis=2) | (abs(densities.total - 1) > 1e-9)
    lost = np.where(rough.any(axis=1), (outer > TOLERANCE).any(axis=(1, 2)), missed.any(axis=1))
    return np.where(lost[:, None], np.nan, results), rough


def _edges(arms: Arms, axis: Axis) -> Array:
    """The landmarks of all the arms, and one wide panel more at each end; NaN if there are point masses."""
    if any(group.atoms() for group in arms.groups):
        return np.full((arms.rows, 2), np.nan)
    marks = []
    for group, width in zip(arms.groups, arms.widths, strict=True):
        points = take(flatten(group, (arms.rows, width)), (..., None)).landmarks()
        if sum(arms.widths) > FEW_ARMS:
            points = [axis.point(rounded(np.atleast_1d(axis.position(point)))) for point in points]
        marks.append(thinned(points, axis, arms.rows * width).reshape(arms.rows, -1))
    unbounded = np.full((arms.rows, 1), np.inf)
    edges = sorted_edges(np.hstack(marks), -unbounded, unbounded)
    span = edges[:, -1:] - edges[:, :1]
    return distinct(np.hstack([edges[:, :1] - span, edges, edges[:, -1:] + span]))
