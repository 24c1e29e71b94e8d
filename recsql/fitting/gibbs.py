"""The Gibbs sampler of `bayes-mf`.

Users and items have the same model, so a "row" is the parameters of one user or one item, and its
"partners" are that user's items or that item's raters. For a row with n partners j:

    rating ~ Normal(own bias + partner's bias + own factors . partner's factors, 1 / precision)
    precision = own precision * partner's precision, each with a Gamma prior
    row[f] ~ Normal(prior_mean[f], 1 / prior_precision[f])
    prior_mean[f] = intercept[f] + slope[f] * log(1 + n) + sum(effects[j, f]) / sqrt(n)
    effects[j, f] ~ Normal(0, 1 / effect_precision[f])

The effects are implicit feedback, as in SVD++: what merely having partner j says about a row. Each
scalar is drawn in turn given all the others, as in libFM (Rendle, 2012), so no matrix is inverted.
"""

import numpy as np

from recsql.core.parallel import in_parallel, kernel
from recsql.core.ratings import Indices, Mask, Offsets
from recsql.fitting.sparse_rows import SparseRows
from recsql.fitting.vector_math import Singles, add_scaled, dot

BIAS = -1  # the column of the bias, which follows the factors in each row
# The strength, in ratings, of the prior that a row's noise variance is the typical one.
_NOISE_PRIOR = 25
_PRIOR_SQUARES = 0.3  # added to sums of squares, so that few rows cannot give infinite precision


class Chain:
    """The current sample of one side: all users, or all items."""

    def __init__(
        self,
        side: SparseRows,
        partners: SparseRows,
        factors: int,
        implicit: bool,
        rng: np.random.Generator,
    ) -> None:
        self.side, self.partners, self.implicit, self.rng = side, partners, implicit, rng
        self.counts = np.diff(side.starts)
        self.rated = self.counts > 0
        self.effect_scales = (1 / np.sqrt(np.maximum(self.counts, 1))).astype(np.float32)
        activity = np.log1p(self.counts) - np.log1p(self.counts[self.rated]).mean()
        self.features = np.array([np.ones(len(activity)), activity], np.float32)
        width = factors + 1
        self.rows = 0.1 * self._normal((len(self.counts), width))
        self.prior_mean = np.zeros_like(self.rows)
        self.coefficients = np.zeros((2, width), np.float32)  # the intercept and the slope
        self.prior_precision = np.full(width, 10, np.float32)
        self.effects = np.zeros((len(partners.starts) - 1, width), np.float32)
        self.effect_precision = np.full(width, 100, np.float32)
        self.precisions = np.ones(len(self.counts), np.float32)
        self.typical_variance = 1.0
        self._draw_random_numbers()

    def sample_rows(self, other: "Chain") -> None:
        """Draw every row and its noise precision, given the current sample of the other side."""
        errors, weights = np.empty(len(self.rows), np.float32), np.sqrt(other.precisions)

        def sample(span: slice) -> None:
            work = np.empty((self.rows.shape[1] + 1, self.counts[span].max()), np.float32)
            prior = self.prior_mean[span], self.prior_precision, self.precisions[span]
            own = self.rows[span], self.noise[span], errors[span]
            _sample_rows(*self.side.entries(span), other.rows, weights, *prior, *own, work)

        list(in_parallel(sample, self.side.spans))
        errors += _NOISE_PRIOR * self.typical_variance
        self.precisions = (self.chi_squares / errors).astype(np.float32)

    def sample_priors(self) -> None:
        """Draw the hyperparameters that all the rows share."""
        precisions = self.precisions[self.rated]
        drawn = self.rng.chisquare(1 + _NOISE_PRIOR * len(precisions))
        # Without the minimum, the precision would grow without limit if all ratings were equal.
        self.typical_variance = max(drawn / (1 + _NOISE_PRIOR * float(precisions.sum())), 1e-3)
        deviations = self.rows - self.prior_mean
        if self.implicit:
            self._sample_effects(deviations)
        self._sample_coefficients(deviations)
        self.prior_precision = self._draw_precision(deviations, self.rated)
        self.prior_mean = self.rows - deviations
        self.prior_mean[~self.rated] = self.features[:, ~self.rated].T @ self.coefficients
        self._draw_random_numbers()

    def _sample_effects(self, deviations: Singles) -> None:
        starts, columns = self.partners.starts, self.partners.columns
        prior = self.prior_precision, self.effect_precision
        noise, work = self._normal(self.effects.shape), np.empty_like(self.prior_precision)
        _sample_effects(
            starts, columns, self.effect_scales, *prior, deviations, self.effects, noise, work
        )
        self.effect_precision = self._draw_precision(self.effects, np.diff(starts) > 0)

    def _sample_coefficients(self, deviations: Singles) -> None:
        """Draw the intercept and the slope, and update `deviations` to match.

        Their two features are orthogonal over the rated rows, so both can be drawn at once.
        """
        features = self.features * self.rated
        sums_of_squares = (features**2).sum(axis=1, keepdims=True)
        drawn = (features @ deviations + sums_of_squares * self.coefficients) / (
            sums_of_squares + 1
        )
        drawn += self._normal(drawn.shape) / np.sqrt(self.prior_precision * (sums_of_squares + 1))
        deviations -= features.T @ (drawn - self.coefficients)
        self.coefficients = drawn

    def _draw_precision(self, deviations: Singles, counted: Mask) -> Singles:
        squares = _PRIOR_SQUARES + counted.astype(np.float32) @ deviations**2
        return (self.rng.chisquare(1 + counted.sum(), len(squares)) / squares).astype(np.float32)

    def _draw_random_numbers(self) -> None:
        """Draw the random numbers that the next `sample_rows` will use.

        This is part of `sample_priors` because that runs for users and items in parallel.
        """
        self.noise = self._normal(self.rows.shape)
        self.noise[~self.rated] = 0  # a row with no ratings affects no other, so it takes its mean
        self.chi_squares = self.rng.chisquare(_NOISE_PRIOR + self.counts)

    def _normal(self, shape: tuple[int, ...]) -> Singles:
        return self.rng.standard_normal(shape, np.float32)


@kernel
def _sample_rows(
    starts: Offsets,
    columns: Indices,
    values: Singles,
    other: Singles,
    weights: Singles,
    prior_mean: Singles,
    prior_precision: Singles,
    precisions: Singles,
    rows: Singles,
    noise: Singles,
    errors: Singles,
    work: Singles,
) -> None:
    """Redraw `rows`, and write each one's weighted sum of squared errors to `errors`."""
    width = rows.shape[1]
    for r in range(len(rows)):
        row, first, count = rows[r], starts[r], starts[r + 1] - starts[r]
        # `work` is this row's weighted regression, with a column for each rating. work[f] holds
        # the coefficients of row[f], and work[width] holds the targets, which become residuals.
        for n in range(count):
            partner, weight = other[columns[first + n]], weights[columns[first + n]]
            for f in range(width - 1):
                work[f, n] = weight * partner[f]
            work[width - 1, n] = weight
            work[width, n] = weight * (values[first + n] - partner[BIAS])
        residuals = work[width, :count]
        for f in range(width):
            add_scaled(residuals, -row[f], work[f, :count])
        for f in range(width):
            feature = work[f, :count]
            sum_of_squares = dot(feature, feature)
            precision = prior_precision[f] + precisions[r] * sum_of_squares
            evidence = precisions[r] * (dot(feature, residuals) + sum_of_squares * row[f])
            mean = (prior_precision[f] * prior_mean[r, f] + evidence) / precision
            drawn = mean + noise[r, f] / np.sqrt(precision)
            add_scaled(residuals, row[f] - drawn, feature)
            row[f] = drawn
        errors[r] = dot(residuals, residuals)


@kernel
def _sample_effects(
    starts: Offsets,
    columns: Indices,
    effect_scales: Singles,
    prior_precision: Singles,
    effect_precision: Singles,
    deviations: Singles,
    effects: Singles,
    noise: Singles,
    work: Singles,
) -> None:
    """Redraw `effects`, keeping `deviations` equal to the rows minus their prior means."""
    for j in range(len(effects)):
        sum_of_squares = np.float32(0)
        for f in range(len(work)):
            work[f] = 0
        for n in range(starts[j], starts[j + 1]):
            add_scaled(work, effect_scales[columns[n]], deviations[columns[n]])
            sum_of_squares += effect_scales[columns[n]] * effect_scales[columns[n]]
        for f in range(len(work)):
            precision = effect_precision[f] + prior_precision[f] * sum_of_squares
            mean = prior_precision[f] * (work[f] + sum_of_squares * effects[j, f]) / precision
            drawn = mean + noise[j, f] / np.sqrt(precision)
            work[f], effects[j, f] = drawn - effects[j, f], drawn
        for n in range(starts[j], starts[j + 1]):
            add_scaled(deviations[columns[n]], -effect_scales[columns[n]], work)
