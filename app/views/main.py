"""The script that Streamlit runs for every page."""

import logging
from functools import partial

import streamlit as st

from app.components import plain
from app.components.card import Card
from app.errors import EXPECTED, describe
from app.services import labelling
from app.views import explore, label, results, review, sidebar, targets, train, visit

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

try:
    workspace = visit.open_workspace()
    courier = Card("courier", partial(labelling.save, workspace))
    with st.sidebar:
        sidebar.show(workspace)
        courier.deliver(workspace.identity, page.title)
    page.run()
except Exception as error:
    if not isinstance(error, EXPECTED):
        logging.getLogger("stancelab").exception("A page failed")
    plain.notice("error", describe(error))
