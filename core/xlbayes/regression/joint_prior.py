import numpy as np

from xlbayes.arrays import Array

# Both were chosen by simulation. With the made-up trials, the prior's power comes to about 1 for each term.
_SCALE, _POWER = 1.4, 0.75
_CERTAIN = 1e-20  # of the greatest variance of one trial


class JointPrior:
    """A factor of a logistic fit's default prior, on the SD of the log odds over the rows:

        (1 + (SD / 1.4)^2) ^ (-0.75 x terms / 2)

    There are far more steep fits than shallow ones, the more so with many terms, so under independent wide
    priors a small sample overstates its effects. A power of -1 for each term undoes that, as it does for a
    scale parameter. Unlike a narrower normal, it leaves a large effect's interval its width.
    """

    def __init__(self, rows: Array, trials: Array, variances: Array) -> None:
        # Rows whose outcome is certain may lie any distance away, and would put a false peak at no effect.
        trials = trials * (variances > _CERTAIN * variances.max())
        weights = trials / (trials.sum() or 1)
        offsets = (rows - weights @ rows) / _SCALE
        self._covariance, self._power = offsets.T @ (weights[:, None] * offsets), _POWER * rows.shape[1]

    def evaluate(self, coefficients: Array) -> tuple[Array, Array]:
        """For coefficients in rows, the log densities and their gradients."""
        pulls = coefficients @ self._covariance
        growth = 1 + np.vecdot(pulls, coefficients)
        return -self._power / 2 * np.log(growth), pulls * (-self._power / growth)[:, None]
