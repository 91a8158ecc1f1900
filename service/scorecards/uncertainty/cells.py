"""The metrics of a confusion: proportions, and those that need the cells to be drawn again."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from scorecards.contract.checkpoint import checkpoint
from scorecards.contract.columns import Floats
from scorecards.metrics.agreement import accuracy, balanced_accuracy
from scorecards.metrics.metric import Metric
from scorecards.statistics.caching import cached_property
from scorecards.statistics.confusion import ByClass, Confusion, Outcomes
from scorecards.statistics.models import Classifier
from scorecards.statistics.runs import Block, Runs
from scorecards.uncertainty import percentiles, shapes
from scorecards.uncertainty.cell_draws import CellDraws
from scorecards.uncertainty.estimator import Estimator
from scorecards.uncertainty.shapes import Intervals, Shape
from scorecards.uncertainty.units import Units
from scorecards.uncertainty.variance import Dependence, Influence, Variance, class_exposure

MOST_CLASSES_WITH_SLOPES = 200
"""The slopes cost the square of the classes. Past this, accuracy's influence stands in."""
_BLOCK_CELLS = 2**15
# With so many rows in every cell, drawing the cells gives what the delta method does.
_FULL_CELL = 50 - 1e-9
_STEP = 1e-30


class _OfConfusion(Estimator):
    @abstractmethod
    def _influence(self, cells: list[Confusion], block: Block) -> tuple[Floats, Floats]:
        """That of a row in each of the cells, and its exposure."""

    def _joint(self, units: Units | None) -> list[Confusion]:
        """Each model's confusion in each group or unit, split by what the other predicted."""
        key = self.metrics[0].source.statistic, self.models, units is None
        if key not in self.design.joint_cells:
            self.design.joint_cells[key] = self._count(units)
        return list(self.design.joint_cells[key])

    def _count(self, units: Units | None) -> list[Confusion]:
        data, columns = self.design.data, []
        for name in self.models:
            model = data.models[name]
            assert isinstance(model, Classifier)
            classes, actual, predicted = model.cells(data, self.metrics[0].source.statistic)
            columns.append(predicted)
        sums = data.weights.combined, data.weights.squares
        owners = units.codes if units else data.groups.owner if len(data.groups) > 1 else None
        groups = len(units.groups.owner if units else data.groups)
        return Confusion.joint(classes, [actual, *columns], *sums, owners, groups)

    @cached_property
    def _cells(self) -> list[Confusion]:
        return self._joint(None) if self.paired else self.statistics

    def influences(self) -> Iterator[Influence]:
        units = self.design.units
        assert units
        by_unit = self._joint(units)
        cells = by_unit[0]
        for block in Runs(units.groups.sum(cells.groups.sizes)).blocks(_BLOCK_CELLS):
            rows = block.rows
            values, exposure = self._influence([x.single_rows(rows) for x in by_unit], block)
            sums = cells.weight[rows], cells.squares[rows]
            yield Influence(block, values, *sums, cells.groups.owner[rows], exposure)


def _parts(metrics: Sequence[Metric], confusion: Confusion) -> Floats:
    """(Hits, misses) × metrics × groups."""
    return np.array([metric.share(confusion) for metric in metrics]).swapaxes(0, 1)


def _influence_on_shares(
    metrics: Sequence[Metric], observed: Confusion, single_rows: Confusion, block: Block
) -> tuple[Floats, Floats]:
    (hit, miss), (hits, misses) = _parts(metrics, single_rows), _parts(metrics, observed)
    share, total = block.broadcast(hits / (hits + misses)), block.broadcast(hits + misses)
    return (hit - share * (hit + miss)) / total, hit + miss


class ShareEstimator(_OfConfusion):
    """Wilson's interval for a proportion, and McNemar's exact test for two on the same rows."""

    def _influence(self, cells: list[Confusion], block: Block) -> tuple[Floats, Floats]:
        each = zip(self.statistics, cells, strict=True)
        found = [_influence_on_shares(self.metrics, *model, block) for model in each]
        return self.contrast([values for values, _ in found]), found[0][1]

    def shape(self) -> Shape:
        confusion, dependence = self.statistics[0], self.dependence.cautious()
        hits, misses = squares = _parts(self.metrics, confusion)
        if confusion.squared is not confusion:
            squares = _parts(self.metrics, confusion.squared)
        total, effect = hits + misses, dependence.design_effect
        typical = (squares[0] + squares[1]) / total
        if self.paired:
            cells = self._cells[0]
            each = [_parts(self.metrics, x.single_rows(slice(None)))[0] for x in self._cells]
            changes = self.contrast(each)
            ups, downs = cells.groups.sum(np.array([changes > 0, changes < 0]) * cells.weight)
            variance = cells.groups.sum(np.abs(changes) * cells.squares)
            typical = np.where(variance > 0, variance / (ups + downs), typical) * effect
            counts = ups / typical, downs / typical, total / typical
            return partial(shapes.mcnemar, *counts, dependence.degrees)
        # Each side gets one more typical row, lest a few light rows stand for one not yet seen.
        hit_weight = (squares[0] + typical**2) / (hits + typical)
        miss_weight = (squares[1] + typical**2) / (misses + typical)
        # The size of an unweighted sample with the same variance; without weights, the size itself.
        share = hits / total
        rows = np.where(typical > 0, total / ((1 - share) * hit_weight + share * miss_weight), 0)
        return partial(shapes.wilson, share, rows / effect, dependence.degrees)


class CellEstimator(_OfConfusion):
    """The delta method where every cell of a binary task is well filled; otherwise `CellDraws`."""

    @cached_property
    def _slopes(self) -> list[Floats]:
        """For each model, metrics × (tp, fp, fn) × classes × groups, by a small imaginary step."""
        return [self._slopes_of(confusion.by_class.each) for confusion in self.statistics]

    def _slopes_of(self, observed: Outcomes) -> Floats:
        sums = np.array([observed.tp, observed.fp, observed.fn])
        classes, steps = sums.shape[1], _STEP * sums
        own = np.eye(3 * classes).reshape(3, classes, -1, 1) * steps.reshape(3 * classes, -1)
        (tp, fp, fn), base = 1j * own, observed[:, None]
        tn = (tp + fn).sum(axis=0) - tp - fn - fp
        probed = ByClass(Outcomes(base.tp + tp, base.fp + fp, base.fn + fn, base.tn + tn), base)
        moved = np.array([metric.of(probed) for metric in self.metrics]).imag
        return np.asarray(moved.reshape(-1, *steps.shape) / steps)

    @property
    def influenced(self) -> int:
        return len(self.metrics) + int(self.statistics[0].classes > 2)

    def _influence(self, cells: list[Confusion], block: Block) -> tuple[Floats, Floats]:
        group, actual = block.runs.owner + block.groups.start, cells[0].actual
        models, observed = range(len(cells)), self.statistics[0].by_class
        found = self.contrast([self._on_metrics(model, cells[model], block) for model in models])
        exposure = class_exposure(observed.each.support)[None, actual, group]
        if self.influenced == len(self.metrics):
            return found, exposure
        # A class that lies in one cluster shows no variance of its own. So the influence on an
        # accuracy in which all classes count the same, but need not differ, sets a minimum.
        right = self.contrast([1.0 * (actual == own.predicted) for own in cells])
        mean = self.contrast([balanced_accuracy.of(each) for each in self.statistics])
        return np.vstack([found, (right - mean[group]) * exposure]), exposure

    def _on_metrics(self, model: int, cells: Confusion, block: Block) -> Floats:
        if cells.classes > MOST_CLASSES_WITH_SLOPES:
            found, _ = _influence_on_shares([accuracy], self.statistics[model], cells, block)
            return found.repeat(len(self.metrics), axis=0)
        group, slopes = block.runs.owner + block.groups.start, self._slopes[model]
        wrong = slopes[:, 1, cells.predicted, group] + slopes[:, 2, cells.actual, group]
        return np.where(cells.actual == cells.predicted, slopes[:, 0, cells.actual, group], wrong)

    def _design_effects(self, dependence: Dependence) -> tuple[Floats, Floats]:
        """Each metric's; and each group's, by which its cells are thinned before they are drawn."""
        effect, units = dependence.design_effect, self.design.units
        if units is None:
            return effect[: len(self.metrics)], effect[0]
        if self.influenced == len(self.metrics):
            return effect, np.exp(np.log(effect).mean(axis=0))
        # Classes get thinner only as far as the rows of one cell share a unit.
        cells = self._joint(units)[0]
        sums = (units.groups.sum(cells.groups.sum(x)) for x in (cells.weight**2, cells.squares))
        effect = np.maximum(effect[:-1], effect[-1])
        return effect, np.minimum(np.exp(np.log(effect).mean(axis=0)), np.divide(*sums))

    def _errors(self) -> Floats:
        """By the delta method, on independent rows."""
        cells = self._cells[0]
        block = Block(slice(None), slice(0, len(cells.groups)), cells.groups)
        influence = Influence(
            block, self._influence(self._cells, block)[0], None, cells.squares, None
        )
        return np.sqrt(
            Variance([influence], len(self.metrics), len(cells.groups), None).independent
        )

    def shape(self) -> Shape:
        cells, value, dependence = self._cells[0], self.value, self.dependence.cautious()
        effect, thinning = self._design_effects(dependence)
        degrees = dependence.degrees[: len(effect)].copy()
        fewest = cells.groups.reduce(np.minimum, cells.weight / cells.squares * cells.weight)
        full = (cells.groups.sizes == 2 ** (1 + len(self.models))) & (cells.classes == 2)
        full &= fewest / thinning >= _FULL_CELL
        errors = (
            np.where(full, self._errors(), np.nan) if full.any() else np.full_like(value, np.nan)
        )
        errors *= np.sqrt(effect)
        table, beyond = np.full((percentiles.KEPT, *value.shape), np.nan), effect / thinning
        draws = CellDraws(self.metrics, self.design.seed)
        for group in np.flatnonzero(~full & np.isfinite(value).any(axis=0)).tolist():
            checkpoint()
            own = [confusion.of_group(group) for confusion in self._cells]
            if draws.are_sparse(own[0], thinning[group]):
                bias, variance, own_degrees = draws.by_halves(own, value[:, group], thinning[group])
                errors[:, group] = np.sqrt(bias**2 + variance * beyond[:, group])
                degrees[:, group] = np.maximum(1 / (1 / own_degrees + 1 / degrees[:, group]), 1)
            else:
                table[..., group] = draws.by_gamma(own, thinning[group])
        table = percentiles.stretched(table, np.sqrt(beyond))
        method = np.where(full, "paired_delta" if self.paired else "delta", "half_samples")
        values, ranges, rows = (
            self.values,
            self.ranges,
            self.design.sample.rows / dependence.worst[0],
        )

        def intervals(alpha: float) -> Intervals:
            found = shapes.student(value, errors, degrees, method, alpha)
            if (drawn := np.isnan(errors)).any():
                other = percentiles.percentiles(value, table, degrees, "resampled_cells", alpha)
                found = found.unless(drawn, other)
            # An average of classes that are all undefined is 0 in every resample.
            if len(values) == 1 and (flat := found.low == found.high).any():
                unseen = shapes.unseen_rows(values, ranges, rows, alpha)
                found = found.unless(flat, unseen.widened_to(found))
            return found

        return intervals
