"""On the Train page: a small student, for a corpus that the full model would take too long to read."""

import streamlit as st

from app import students
from app.components import plain
from app.services import distilling, estimates, targets
from app.views.visit import Visit, explaining


def show(chosen: Visit) -> None:
    workspace, names = chosen.workspace, targets.names(chosen.workspace)
    plain.heading("Label a large corpus sooner")
    plain.aside(
        "The active model labels a lesson, and a small student learns from it. The student then labels the "
        "texts that it is sure of, and passes on the others. The export says which model labelled each row."
    )
    target_ids = st.multiselect(
        "Targets for the student",
        list(names),
        [chosen.target_id],
        format_func=names.__getitem__,
        help="The student reads a text once for all of them.",
    )
    with st.expander("Advanced"):
        lesson = st.number_input(
            "Texts of each target in the lesson",
            distilling.SMALLEST_LESSON,
            value=None,
            step=500,
            placeholder="a tenth, from {:,} to {:,}".format(*students.LESSON_BOUNDS),
        )
        percent = st.slider(
            "Texts to pass on to the full model", 0, 50, round(100 * students.PASS_ON), 1, "%d%%"
        )
    request = distilling.Request(target_ids, lesson, percent / 100)
    with explaining():
        plan = distilling.plan(workspace, request)
        plain.aside(
            f"Teacher: {', '.join(plan.teachers)}. {plan.estimate} "
            f"The full model would take {estimates.duration(plan.seconds_without)} for every text."
        )
        if st.button("Distil a student"):
            distilling.start(workspace, request)
            st.rerun()
