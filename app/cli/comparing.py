"""The options that say which shares to compare, which `estimate`, `figure` and `report` have in common."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from app.errors import UserError
from app.terminal import progress

if TYPE_CHECKING:
    from app.services.corpus.columns import Column
    from app.services.results import dividing
    from app.services.results.differences import Comparison
    from app.services.results.shares import Shares
    from app.storage.workspace import Workspace

By = Annotated[str | None, typer.Option(help="Compare the groups or periods of this column.")]
Period = Annotated[
    Literal["day", "week", "month", "quarter", "year", "auto"] | None,
    typer.Option(case_sensitive=False, help="With a column of dates, compare periods of this length."),
]
Split = Annotated[str, typer.Option(help="With a column of dates, compare before this day and from it on.")]
Groups = Annotated[list[str] | None, typer.Option(help="Compare only these, in this order; repeatable.")]
DateOrder = Annotated[
    Literal["day-first", "month-first", "year-first"] | None,
    typer.Option(case_sensitive=False, help="How to read a date such as 01/03/24."),
]
BetweenTargets = Annotated[bool, typer.Option("--between-targets", help="Compare the targets.")]
Cluster = Annotated[
    str | None,
    typer.Option(help='Widen the intervals for the clusters that this column names; "" for none.'),
]
PerCluster = Annotated[bool, typer.Option("--per-cluster", help="Count each cluster once, and not each row.")]
PerGroup = Annotated[
    bool, typer.Option("--per-group", help="Count each campaign or lone text once, and not each row.")
]
Now = Annotated[
    bool, typer.Option("--now", help="Answer from the texts that have been read so far, and score no more.")
]


@dataclass(frozen=True)
class Comparing:
    by: str | None = None
    period: str | None = None
    split: str = ""
    groups: Sequence[str] | None = None
    date_order: str | None = None
    between_targets: bool = False
    cluster: str | None = None  # None: as it was chosen on Results
    per_cluster: bool = False
    per_group: bool = False

    def __post_init__(self) -> None:
        if self.by is None and (self.period or self.split or self.groups or self.date_order):
            raise UserError("--period, --split, --group and --date-order go with --by COLUMN.")
        if sum(map(bool, (self.period, self.split, self.groups))) > 1:
            raise UserError("Give only one of --period, --split and --group.")
        if self.by is not None and self.between_targets:
            raise UserError("Give either --by or --between-targets.")
        if self.per_cluster and self.per_group:
            raise UserError("Give either --per-cluster or --per-group.")

    def shares(self, workspace: "Workspace", chosen: Mapping[int, str], *, now: bool) -> list["Shares"]:
        """The options are checked before anything is scored, which may take hours."""
        from app.services import activity
        from app.services.corpus import scope
        from app.services.results import differences, shares

        scope.require_rows(workspace, list(chosen))
        if self.between_targets:
            differences.check_targets(len(chosen))
        clusters = {target_id: self._cluster(workspace, target_id) for target_id in chosen}
        for target_id in chosen if self.by is not None else ():
            self.division(workspace, target_id)
        with progress() as show, activity.keeping_the_model(workspace):
            every = [
                shares.of(workspace, n) if now else shares.up_to_date(workspace, n, show) for n in chosen
            ]
        return [
            replace(one, cluster=cluster, per_group=self.per_group)
            for one, cluster in zip(every, clusters.values(), strict=True)
        ]

    def comparisons(self, workspace: "Workspace", every: Sequence["Shares"]) -> list["Comparison"]:
        """Empty if no comparison was asked for."""
        from app.services.corpus.columns import OrderUnknownError
        from app.services.results import differences
        from app.services.results.breakdowns import Table

        if self.between_targets:
            return [differences.of_targets(workspace, every, per_cluster=self.per_cluster)]
        found = []
        for one in every if self.by is not None else ():
            by = self.division(workspace, one.models.definition.target_id)
            table = Table(workspace, one, [by.column], per_cluster=self.per_cluster)
            try:
                found.append(differences.within(one, table.breakdown(by)))
            except OrderUnknownError as error:
                orders = " or ".join(order.replace(" ", "-") for order in error.choices)
                raise UserError(f"{error} Or give --date-order {orders}.") from None
        return found

    def division(self, workspace: "Workspace", target_id: int) -> "dividing.By":
        from app.services.corpus import columns
        from app.services.results import dividing

        if not (column := _find(workspace, target_id, self.by or "")).values:
            return dividing.By(column.name)
        # A few dates, such as years, are groups under the names that the file gives them.
        many = column.dated and column.values > columns.MOST_GROUPS and not (self.split or self.groups)
        period = self.period or dividing.ANY_PERIOD * many
        split = self.split and str(dividing.day(self.split))
        order = self.date_order and self.date_order.replace("-", " ")
        return dividing.By(column.name, period, split, self.groups or (), order)

    def _cluster(self, workspace: "Workspace", target_id: int) -> str:
        from app.services.results import choices

        with workspace.db.read() as session:
            cluster = choices.cluster(session, target_id) if self.cluster is None else self.cluster
        if self.per_cluster and not cluster:
            raise UserError("--per-cluster needs --cluster COLUMN, such as the column of authors.")
        return _find(workspace, target_id, cluster).name if self.cluster else cluster


def for_report(
    workspace: "Workspace",
    chosen: Mapping[int, str],
    names: Sequence[str] | None,
    period: str | None,
    split: str,
    date_order: str | None,
    cluster: str | None,
) -> tuple[list["dividing.By"] | None, str | None]:
    """The columns to compare by, of which those with dates take the options for dates, and the cluster."""
    from app.services.corpus import columns

    def having(name: str) -> int:
        """The first target with the column. The report says which of the others lack it."""
        return next((n for n in chosen if columns.spelling(workspace, n, name)), next(iter(chosen)))

    asked, divisions = Comparing(names[0] if names else None, period, split, None, date_order), []
    for name in names or ():
        options = replace(asked, by=name) if _find(workspace, having(name), name).dated else Comparing(name)
        divisions.append(options.division(workspace, having(name)))
    if (period or split) and not any(by.period or by.split for by in divisions):
        raise UserError("--period and --split need a column of dates among those of --by.")
    return divisions or None, cluster and _find(workspace, having(cluster), cluster).name


def _find(workspace: "Workspace", target_id: int, name: str) -> "Column":
    """A target without rows has no columns, and is no reason to refuse the others."""
    from app.services.corpus import columns, targets

    try:
        return columns.find(workspace, target_id, name)
    except UserError as error:
        if not targets.counts(workspace, target_id).texts:
            return columns.Column(name, 0, dated=False)
        raise UserError(f"“{targets.definition(workspace, target_id).name}”: {error}") from None
