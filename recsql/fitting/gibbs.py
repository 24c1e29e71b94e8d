"""The Gibbs sampler of `bayes-mf`. Users and items are treated alike: a row is either.

    rating ~ Normal(own bias + other bias + own factors . other factors, 1 / precision)
    precision = own precision * other precision, each from a Gamma prior
    row[f] ~ Normal(expected[f], 1 / tightness[f])
    expected[f] = center[f] + trend[f] * log(1 + n) + sum(effects[j, f]) / sqrt(n)
    effects[j, f] ~ Normal(0, 1 / effect_tightness[f])

The sum is over the row's n partners j: a user's items, or an item's raters. Every value is drawn
in turn given all the others, as in libFM (Rendle, 2012), so no matrix is ever inverted.
"""

import numpy as np

from recsql.core.parallel import in_parallel, kernel
from recsql.core.ratings import Indices, Mask, Offsets
from recsql.fitting.sparse_rows import SparseRows
from recsql.fitting.vector_math import Singles, add_scaled, dot

BIAS = -1  # a row is its factors, then its bias
_NOISE_PRIOR = 25  # ratings' worth of belief that a row is as noisy as the others
_PRIOR_SQUARES = 0.3  # keeps a tightness finite when there are few rows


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
        self.shares = (1 / np.sqrt(np.maximum(self.counts, 1))).astype(np.float32)
        activity = np.log1p(self.counts) - np.log1p(self.counts[self.rated]).mean()
        self.features = np.array([np.ones(len(activity)), activity], np.float32)
        width = factors + 1
        self.rows = 0.1 * self._normal((len(self.counts), width))
        self.expected = np.zeros_like(self.rows)
        self.coefficients = np.zeros((2, width), np.float32)  # the center and the trend
        self.tightness = np.full(width, 10, np.float32)
        self.effects = np.zeros((len(partners.starts) - 1, width), np.float32)
        self.effect_tightness = np.full(width, 100, np.float32)
        self.precisions = np.ones(len(self.counts), np.float32)
        self.typical_variance = 1.0
        self._draw_noise()

    def sample_rows(self, other: "Chain") -> None:
        """Draw every row, and how noisy its ratings are."""
        errors, weights = np.empty(len(self.rows), np.float32), np.sqrt(other.precisions)

        def sample(span: slice) -> None:
            work = np.empty((self.rows.shape[1] + 1, self.counts[span].max()), np.float32)
            prior = self.expected[span], self.tightness, self.precisions[span]
            own = self.rows[span], self.noise[span], errors[span]
            _sample_rows(*self.side.entries(span), other.rows, weights, *prior, *own, work)

        list(in_parallel(sample, self.side.spans))
        errors += _NOISE_PRIOR * self.typical_variance
        self.precisions = (self.chi_squares / errors).astype(np.float32)

    def sample_priors(self) -> None:
        """Draw what the rows have in common."""
        precisions = self.precisions[self.rated]
        drawn = self.rng.chisquare(1 + _NOISE_PRIOR * len(precisions))
        # The floor matters when ratings are all alike: their precision would grow without end.
        self.typical_variance = max(drawn / (1 + _NOISE_PRIOR * float(precisions.sum())), 1e-3)
        gaps = self.rows - self.expected
        if self.implicit:
            self._sample_effects(gaps)
        self._sample_coefficients(gaps)
        self.tightness = self._tightness(gaps, self.rated)
        self.expected = self.rows - gaps
        self.expected[~self.rated] = self.features[:, ~self.rated].T @ self.coefficients
        self._draw_noise()

    def _sample_effects(self, gaps: Singles) -> None:
        starts, columns = self.partners.starts, self.partners.columns
        prior = self.tightness, self.effect_tightness
        noise, work = self._normal(self.effects.shape), np.empty_like(self.tightness)
        _sample_effects(starts, columns, self.shares, *prior, gaps, self.effects, noise, work)
        self.effect_tightness = self._tightness(self.effects, np.diff(starts) > 0)

    def _sample_coefficients(self, gaps: Singles) -> None:
        """The two features are orthogonal over the rated rows, so both can be drawn at once."""
        features = self.features * self.rated
        sizes = (features**2).sum(axis=1, keepdims=True)
        drawn = (features @ gaps + sizes * self.coefficients) / (sizes + 1)
        drawn += self._normal(drawn.shape) / np.sqrt(self.tightness * (sizes + 1))
        gaps -= features.T @ (drawn - self.coefficients)
        self.coefficients = drawn

    def _tightness(self, gaps: Singles, counted: Mask) -> Singles:
        squares = _PRIOR_SQUARES + counted.astype(np.float32) @ gaps**2
        return (self.rng.chisquare(1 + counted.sum(), len(squares)) / squares).astype(np.float32)

    def _draw_noise(self) -> None:
        """The next rows' random numbers, drawn with the priors, when both sides work at once."""
        self.noise = self._normal(self.rows.shape)
        self.noise[~self.rated] = 0  # such a row affects no other, so its mean will do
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
    expected: Singles,
    tightness: Singles,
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
        # A line of `work` for each value of the row, holding what multiplies it in each rating.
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
            line = work[f, :count]
            size = dot(line, line)
            precision = tightness[f] + precisions[r] * size
            pull = precisions[r] * (dot(line, residuals) + size * row[f])
            mean = (tightness[f] * expected[r, f] + pull) / precision
            drawn = mean + noise[r, f] / np.sqrt(precision)
            add_scaled(residuals, row[f] - drawn, line)
            row[f] = drawn
        errors[r] = dot(residuals, residuals)


@kernel
def _sample_effects(
    starts: Offsets,
    columns: Indices,
    shares: Singles,
    tightness: Singles,
    effect_tightness: Singles,
    gaps: Singles,
    effects: Singles,
    noise: Singles,
    work: Singles,
) -> None:
    """Redraw `effects`, keeping `gaps` equal to the rows less their expected values."""
    for j in range(len(effects)):
        size = np.float32(0)
        for f in range(len(work)):
            work[f] = 0
        for n in range(starts[j], starts[j + 1]):
            add_scaled(work, shares[columns[n]], gaps[columns[n]])
            size += shares[columns[n]] * shares[columns[n]]
        for f in range(len(work)):
            precision = effect_tightness[f] + tightness[f] * size
            mean = tightness[f] * (work[f] + size * effects[j, f]) / precision
            drawn = mean + noise[j, f] / np.sqrt(precision)
            work[f], effects[j, f] = drawn - effects[j, f], drawn
        for n in range(starts[j], starts[j + 1]):
            add_scaled(gaps[columns[n]], -shares[columns[n]], work)
