"""The script that Streamlit runs for every page."""

import streamlit as st

from app.components import card, plain, trouble
from app.views import review
from app.views.explore import page as explore
from app.views.label import page as label
from app.views.results import page as results
from app.views.shared import sidebar, visit
from app.views.targets import page as targets
from app.views.train import page as train

st.set_page_config(page_title="Stancelab", page_icon="⚖️", layout="wide")
st.html(plain.STYLE)

pages = {
    name: st.Page(module.show, title=f"{number}. {name.title()}", url_path=name, default=number == 1)
    for number, (name, module) in enumerate(
        {
            "targets": targets,
            "label": label,
            "train": train,
            "review": review,
            "explore": explore,
            "results": results,
        }.items(),
        start=1,
    )
}
st.session_state["pages"] = pages
page = st.navigation(list(pages.values()))

workspace = visit.open_workspace()
with st.sidebar:
    # First, so that waiting presses are delivered whatever becomes of the rest of the page.
    card.courier(workspace.identity)
    sidebar.show(workspace)
trouble.recall()
page.run()
