"""Under the audit's card: drawing more rows of a small group."""

import streamlit as st

from app.components import plain
from app.services import audit_design, campaigns, columns, findings
from app.services.audit_design import LONE_TEXTS, Wish
from app.services.shares import Shares
from app.views.visit import Visit, explaining
from stance_engine.detection import name_of

_LONE, _CAMPAIGN = "Lone texts, for shares per campaign", "One campaign"


def show(chosen: Visit, found: Shares) -> None:
    assert found.audit
    for number, boost in enumerate(found.audit.boosts):
        if boost["end"] is not None:
            continue
        with st.container(horizontal=True, vertical_alignment="center"):
            drawn = sum(bool(row.stance and row.parts and row.parts[number] == 1) for row in found.sample)
            plain.aside(f"Oversampling {boost['words']}: {findings.rows(drawn, 'such')} audited so far.")
            if st.button("Stop", key=f"stop-oversampling-{number}"):
                audit_design.stop(chosen.workspace, chosen.target_id, boost["words"])
                st.rerun()
    # Closed, it reads no rows.
    if not st.toggle("Oversample a small group", key=f"oversample-{len(found.audit.boosts)}"):
        return
    plain.aside(
        "From now on the group gets up to half of the draws, so that it can have shares of its own. Its rows "
        "are weighted down wherever they are mixed with others. Your labels so far still count."
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        wish = _wish(chosen, found)
        pressed = st.button("Oversample", disabled=wish is None)
    if wish and pressed:
        with explaining(), st.spinner("Drawing"):
            audit_design.oversample(chosen.workspace, chosen.target_id, wish)
            st.rerun()


def _wish(chosen: Visit, found: Shares) -> Wish | None:
    names = [one.name for one in columns.available(chosen.workspace, chosen.target_id) if one.values > 1]
    kinds = [(_LONE, ""), (_CAMPAIGN, "")] * found.grouped
    kinds += [("", name) for name in names if name != columns.CAMPAIGN]
    if not kinds:
        plain.notice("info", "These rows have no columns, languages or campaigns to tell them apart by.")
        return None
    asked = st.selectbox("Group by", kinds, None, format_func="".join, width=280)
    if asked is None:
        return None
    kind, column = asked
    if kind == _LONE:
        return LONE_TEXTS
    if kind == _CAMPAIGN:
        sizes = {
            Wish("campaign", f"rows of the campaign “{one.name}”", one.group_id): (one.title, one.rows)
            for one in campaigns.largest(chosen.workspace, found)
        }
    elif column == columns.LANGUAGE:
        sizes = {
            Wish("language", f"rows whose language is {name_of(code)}", code): (name_of(code), rows)
            for code, rows in audit_design.values(chosen.workspace, chosen.target_id, None)
        }
    else:
        sizes = {
            audit_design.of_value(column, value): (value or columns.EMPTY, rows)
            for value, rows in audit_design.values(chosen.workspace, chosen.target_id, column)
        }
    return st.selectbox(
        "Which one",
        list(sizes),
        None,
        format_func=lambda wish: f"{plain.shorten(sizes[wish][0], 60)} ({findings.rows(sizes[wish][1])})",
        width=320,
    )
