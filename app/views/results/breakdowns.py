"""Three tabs of Results: the shares by an imported column, over time, and by campaign."""

import streamlit as st

from app.components import charts, estimate_charts, plain
from app.services.corpus import columns
from app.services.results import campaigns, findings, shares
from app.services.results.breakdowns import Breakdown, Group, Table
from app.services.results.shares import Shares
from app.views.label import audit
from app.views.results.shares import leave_out_off_topic
from app.views.shared.visit import Visit, explaining
from stance_engine.question import STANCES

_NO_COLUMNS = "These rows have no other columns. Import a file that has some, such as a region or a date."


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
    where, orders = (chosen.workspace, chosen.target_id, column), list(choices)
    said, key = columns.date_order(*where), f"order-{chosen.target_id}-{column}"

    def keep() -> None:
        if st.session_state[key] != said:
            columns.set_date_order(*where, st.session_state[key])

    st.selectbox(
        "Order of the dates",
        orders,
        orders.index(said) if said in orders else None,
        format_func=choices.__getitem__,
        key=key,
        on_change=keep,
        width=500,
    )


def _figures(
    groups: list[Group],
) -> tuple[list[str], list[estimate_charts.Corrected], list[estimate_charts.Raw]]:
    corrected = [group.corrected.shares if group.corrected else None for group in groups]
    return [group.name for group in groups], list(corrected), [group.raw for group in groups]


def _details(found: Shares, breakdown: Breakdown) -> None:
    if found.corrected() is None:
        plain.notice("warning", findings.basis(found))
        audit.offer()
    elif breakdown.remark:
        plain.notice("info", breakdown.remark)
    for note in filter(None, [findings.scope(found), findings.partly_read(found)]):
        plain.aside(note)
    if found.sample and found.later_rows:
        plain.aside(f"Left out: {findings.rows(found.later_rows)} that the audit was not drawn from.")
    rows = [
        {
            "Period" if breakdown.period else "Group": plain.shorten(group.name),
            "Rows": group.rows,
            "Audited": group.audited,
        }
        | {stance.title(): findings.of_group(group, n) for n, stance in enumerate(STANCES)}
        for group in breakdown.groups
    ]
    st.dataframe(rows, hide_index=True, alt="Shares of each group")


def largest_campaigns(chosen: Visit) -> None:
    found = shares.of(chosen.workspace, chosen.target_id)
    largest = campaigns.largest(chosen.workspace, found)
    if not largest:
        plain.notice("info", "There are no campaigns: no row is a copy of another, or shares its group.")
        return
    plain.aside(f"{findings.grouping(found)} {findings.LARGEST_CAMPAIGNS}")
    st.dataframe(
        campaigns.table(largest, found),
        hide_index=True,
        height="content",
        column_config={"Campaign": st.column_config.TextColumn(width="large")},
        alt="The largest campaigns",
    )
