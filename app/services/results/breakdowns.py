"""Shares for each value of an imported column, and over time."""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any

import numpy as np

from app.errors import UserError
from app.services.audits import sampling
from app.services.corpus import columns
from app.services.corpus.columns import Grouping
from app.services.results import campaigns
from app.services.results.ppi_model import ReadPart
from app.services.results.shares import Shares
from app.storage.workspace import Workspace
from db.corpus import groups, row_cells
from stance_engine.prevalence import shares as ppi
from stance_engine.prevalence.intervals import Interval, Weights
from stance_engine.prevalence.shares import FEWEST_EFFECTIVE, Estimate, Moments
from stance_engine.question import STANCES
from stance_engine.text.language import name_of

LONE, SMALLER = "(lone texts)", "(smaller campaigns)"
_CODES = {stance: code for code, stance in enumerate((*STANCES, None))}


@dataclass(frozen=True)
class Group:
    name: str
    rows: int
    raw: list[float] | None
    audited: int  # rows that the audit gave a stance
    corrected: Estimate | None  # None: too few of them
    day: date | None = None


@dataclass(frozen=True)
class Breakdown:
    column: str
    groups: list[Group]
    period: str = ""  # over time only
    orders: dict[str, str] = field(default_factory=dict)  # the possible date orders, if there are several

    def series(self, stance: int) -> tuple[list[Interval | None], list[float | None]]:
        """One stance's corrected and raw share in each group."""
        return (
            [group.corrected.shares[stance] if group.corrected else None for group in self.groups],
            [group.raw[stance] if group.raw else None for group in self.groups],
        )

    @property
    def remark(self) -> str:
        few = sum(group.corrected is None for group in self.groups)
        if not few:
            return ""
        some = f"{few} of the {len(self.groups)} groups {'has' if few == 1 else 'have'}"
        which = "Every group has" if few == len(self.groups) else some
        other = {"": ", or have the audit oversample one.", "year": "."}
        cure = "Audit more rows" + other.get(self.period, ", or choose longer periods.")
        return f"{which} too few audited rows for a corrected share, which takes {FEWEST_EFFECTIVE}. {cure}"


class Table:
    """The rows in scope that the audit covers, or all if there is none, with their cells in some columns."""

    def __init__(self, workspace: Workspace, shares: Shares, names: Sequence[str]) -> None:
        self._workspace, self._shares = workspace, shares
        self._target_id = target_id = shares.models.definition.target_id
        active_run, run = shares.models.active_run, shares.predictor.run
        boosts = shares.audit.boosts if shares.audit and shares.oversampled else []
        # Each distinct cell is held once, and a row only as numbers.
        self._cells: dict[str, dict[str, int]] = {name: {} for name in names}
        codes = {name: array("i") for name in names}
        text_ids, stances, labelled = array("i"), array("b"), array("b")
        probabilities, parts = array("d"), array("d")
        places = {row.row_id: place for place, row in enumerate(shares.sample)}
        self._audited = np.zeros(len(places), int)
        with workspace.db.read() as session:
            self._read = (
                ReadPart(session, active_run, target_id) if active_run and shares.count.expected else None
            )
            largest = groups.largest(session, target_id, campaigns.LARGEST)
            self._campaigns = {group.id: campaigns.name_of(group) for group, *_ in largest}
            for row in row_cells.with_stances(
                session, target_id, active_run.id if active_run else None, run.id if run else None
            ):
                if shares.sample and row.first_audit_id is None:
                    continue
                if row.row_id in places:
                    self._audited[places[row.row_id]] = len(stances)
                text_ids.append(row.text_id)
                stances.append(_CODES[row.stance])
                labelled.append(row.labelled)
                probabilities.extend((np.nan,) * 3 if row.p_favor is None else row[-3:])
                parts.extend(sampling.part_in(boost, row) for boost in boosts)
                for name, cells in self._cells.items():
                    codes[name].append(cells.setdefault(self._cell(row, name), len(cells)))
        self._codes = {name: np.asarray(found) for name, found in codes.items()}
        self._text_ids, self._stances = np.asarray(text_ids), np.asarray(stances)
        self._labelled = np.asarray(labelled, bool)
        self._probabilities = np.asarray(probabilities).reshape(-1, 3)
        self._parts = np.asarray(parts).reshape(len(stances), len(boosts))
        self._compared = ~np.isin(self._text_ids, list(shares.predictor.left_out))

    def _cell(self, row: Any, column: str) -> str:
        if column == columns.LANGUAGE:
            return name_of(row.language)
        if column == columns.CAMPAIGN:
            return LONE if row.part == 1 else self._campaigns.get(row.group_id, SMALLER)
        return str(row.extra.get(column, "").strip())

    def by_value(self, column: str, *, on_topic: bool = False) -> Breakdown:
        sizes = dict(zip(self._cells[column], np.bincount(self._codes[column]).tolist(), strict=True))
        return Breakdown(column, self._groups(column, columns.by_value(sizes), on_topic))

    def over_time(self, column: str, period: str | None = None, *, on_topic: bool = False) -> Breakdown:
        """With no `period`, this takes the shortest for which the audit has enough rows."""
        order = columns.date_order(self._workspace, self._target_id, column)
        days, orders = columns.days_of(column, list(self._cells[column]), order)
        groupings = [columns.by_period(days, one) for one in ([period] if period else columns.PERIODS)]
        if period and len(groupings[0].days) > columns.MOST_PERIODS:
            raise UserError(
                f"The dates fall in more than {columns.MOST_PERIODS} {period}s. Choose a longer period."
            )
        supported = max(len(self._audited) // (2 * FEWEST_EFFECTIVE), 2)
        most = min(supported if self._shares.sample else columns.MOST_GROUPS, columns.MOST_PERIODS)
        # A single period would show no change, so the last that gives several is the fallback.
        several = [one for one in groupings if len(one.days) > 1] or groupings[:1]
        grouping = next((one for one in several if len(one.days) <= most), several[-1])
        return Breakdown(column, self._groups(column, grouping, on_topic), grouping.period, orders)

    def _groups(self, column: str, grouping: Grouping, on_topic: bool) -> list[Group]:
        group_of = np.array(grouping.of_cell, dtype=int)[self._codes[column]]
        found = []
        for index, name in enumerate(grouping.names):
            mine = group_of == index
            corrected = self._corrected(mine, on_topic)
            found.append(
                Group(
                    name,
                    int(mine.sum()),
                    None if on_topic else self._raw(mine),
                    corrected.labels if corrected else 0,
                    corrected if corrected and corrected.effective >= FEWEST_EFFECTIVE else None,
                    grouping.days[index] if index < len(grouping.days) else None,
                )
            )
        return found

    def _raw(self, mine: np.ndarray) -> list[float] | None:
        kinds = mine & self._labelled, mine & ~self._labelled
        labelled, predicted = (np.bincount(self._stances[rows], minlength=4)[:3] for rows in kinds)
        counts = labelled + predicted
        if not counts.any():
            return None
        if self._read:
            expected = self._read.of_rows(self._text_ids[kinds[1]]).count(labelled, predicted)
            return [one.value for one in expected]
        return list((counts / counts.sum()).tolist())

    def _corrected(self, mine: np.ndarray, on_topic: bool) -> Estimate | None:
        shares, drawn = self._shares, mine[self._audited]
        model, weights, compared = shares.predictor, shares.weights(shares.sample), mine & self._compared
        if shares.audit and weights:
            heaviest = sampling.stands_for(shares.audit, shares.sample, self._parts[mine]).max(initial=1)
            weights = Weights(weights.values[drawn], int(mine.sum()), heaviest)
        if model.probabilities is None:
            return ppi.estimate(shares.answers[drawn], on_topic=on_topic, weights=weights)
        if model.part:
            rest = model.part.of_rows(self._text_ids[compared]).moments()
        else:
            compared[self._audited] &= weights is not None
            # An external model may have answered only some rows.
            rest = Moments.of(self._probabilities[compared & ~np.isnan(self._probabilities[:, 0])])
        return ppi.estimate(
            shares.answers[drawn], model.probabilities[drawn], rest, on_topic=on_topic, weights=weights
        )
