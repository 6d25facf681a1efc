"""Three tabs of Results: the shares by campaign, by an imported column, and over time."""

from functools import partial

import streamlit as st

from app.components import charts, estimate_charts, plain, widgets
from app.components.estimate_charts import Corrected, Raw
from app.services.corpus import columns
from app.services.results import campaigns, findings, shares
from app.services.results.breakdowns import Breakdown, Group, Table
from app.services.results.shares import Shares
from app.terminal import many
from app.views.results.shares import leave_out_off_topic
from app.views.shared import visit
from app.views.shared.visit import Visit, explaining
from stance_engine.question import STANCES

_NO_COLUMNS = "These rows have no other columns. Import a file that has some, such as a region or a date."


def largest_campaigns(chosen: Visit) -> None:
    found = shares.of(chosen.workspace, chosen.target_id)
    largest = campaigns.largest(chosen.workspace, found)
    if not largest:
        plain.notice("info", "There are no campaigns: no row is a copy of another, or shares its group.")
        return
    plain.aside(f"{findings.grouping(found)} {findings.LARGEST_CAMPAIGNS}")
    wide = {"Campaign": st.column_config.TextColumn(width="large")}
    widgets.table(
        campaigns.table(largest, found), "The largest campaigns", height="content", column_config=wide
    )


def by_group(chosen: Visit) -> None:
    every = columns.available(chosen.workspace, chosen.target_id)
    if not every:
        plain.notice("info", _NO_COLUMNS)
        return
    first = next((n for n, column in enumerate(every) if column.few_values), 0)
    column = st.selectbox("Column", [column.name for column in every], first, width=400)
    found = shares.of(chosen.workspace, chosen.target_id)
    on_topic = leave_out_off_topic(found)
    breakdown = Table(chosen.workspace, found, [column]).by_value(column, on_topic=on_topic)
    figure = estimate_charts.groups(*_figures(breakdown.groups))
    charts.show(figure, "Shares by group", 130 + 34 * len(breakdown.groups))
    _details(found, breakdown)


def over_time(chosen: Visit) -> None:
    every = sorted(columns.available(chosen.workspace, chosen.target_id), key=lambda column: not column.dated)
    if not every:
        plain.notice("info", _NO_COLUMNS)
        return
    with st.container(horizontal=True):
        column = st.selectbox(
            "Date column", [c.name for c in every], 0 if every[0].dated else None, width=300
        )
        period = st.selectbox("Period", columns.PERIODS, None, placeholder="to suit the audit", width=200)
    if column is None:
        plain.notice("info", "No column looks like dates. If one holds them, choose it.")
        return
    found = shares.of(chosen.workspace, chosen.target_id)
    on_topic = leave_out_off_topic(found)
    with explaining():
        try:
            breakdown = Table(chosen.workspace, found, [column]).over_time(column, period, on_topic=on_topic)
        except columns.OrderUnknownError as doubt:
            plain.notice("warning", "These dates can be read in more than one order. Which is meant?")
            _ask_order(chosen, column, doubt.choices)
            return
        if breakdown.orders:
            _ask_order(chosen, column, breakdown.orders)
        dated = [group for group in breakdown.groups if group.day]
        figure = estimate_charts.timeline([group.day for group in dated], *_figures(dated))
        charts.show(figure, "Shares over time", 520)
        _details(found, breakdown)


def _ask_order(chosen: Visit, column: str, choices: dict[str, str]) -> None:
    where = chosen.workspace, chosen.target_id, column
    save, key = partial(columns.set_date_order, *where), f"order-{chosen.target_id}-{column}"
    widgets.setting("Order of the dates", choices, columns.date_order(*where), save, key, width=500)


def _figures(groups: list[Group]) -> tuple[list[str], list[Corrected], list[Raw]]:
    corrected: list[Corrected] = [group.corrected.shares if group.corrected else None for group in groups]
    return [group.name for group in groups], corrected, [group.raw for group in groups]


def _details(found: Shares, breakdown: Breakdown) -> None:
    if found.corrected() is None:
        plain.notice("warning", findings.basis(found))
        visit.next_step("label", "Audit a random sample", tab="Audit")
    elif breakdown.remark:
        plain.notice("info", breakdown.remark)
    for note in filter(None, [findings.scope(found), findings.partly_read(found)]):
        plain.aside(note)
    if found.sample and found.later_rows:
        plain.aside(f"Left out: {many(found.later_rows, 'row')} that the audit was not drawn from.")
    rows = [
        {
            "Period" if breakdown.period else "Group": plain.shorten(group.name),
            "Rows": group.rows,
            "Audited": group.audited,
        }
        | {stance.title(): findings.of_group(group, n) for n, stance in enumerate(STANCES)}
        for group in breakdown.groups
    ]
    widgets.table(rows, "Shares of each group")
