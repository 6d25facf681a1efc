"""Label: one text, three keys."""

from functools import partial

import streamlit as st

from app.components import plain
from app.components.card import DECK, STANCE_ACTIONS, UNDO, Action, Card, Face
from app.services import activity, labelling, suggestions, targets
from app.views import relabel, visit, waiting
from app.views.visit import Visit
from db.models import Definition
from stance_engine.stances import STANCES

ENOUGH_LABELS = 20
_OFF_TOPIC = Action("Off-topic", ("o", "4"), "label", "none", off_topic=True)
_STATES = {
    "Labelled": ["labelled"],
    "Disputed": ["disputed"],
    "Not labelled": ["open", "skipped", "rejected"],
}


def show() -> None:
    chosen = visit.begin("Label", "Say where each author stands on {target}. About 20 labels make a start.")
    if chosen is None:
        return
    if not targets.counts(chosen.workspace, chosen.target_id).texts:
        plain.notice("info", "This target has no texts yet.")
        visit.next_step("targets", "Bring some texts")
        return
    new, skipped, earlier = st.tabs(["Next texts", "Skipped texts", "Earlier labels"], on_change="rerun")
    for tab, draw in ((new, _card), (skipped, partial(_card, skipped=True)), (earlier, _earlier)):
        if tab.open:
            with tab:
                draw(chosen)


@st.fragment
def _card(chosen: Visit, skipped: bool = False) -> None:
    workspace, target_id = chosen.workspace, chosen.target_id
    card = Card(f"label-{target_id}-{skipped}", partial(labelling.save, workspace))
    definition, job = targets.definition(workspace, target_id), suggestions.read_ahead(workspace, target_id)
    reading = job is not None and job.status in activity.ACTIVE
    cards = suggestions.next_cards(workspace, target_id, DECK + card.passed, skipped=skipped)
    left, right = st.columns([3, 1], gap="medium")
    with left:
        card.show(
            workspace.identity,
            [_face(one, reading) for one in cards],
            [*STANCE_ACTIONS, _OFF_TOPIC, Action("Skip", ("s",), "pass" if skipped else "skip"), UNDO],
            scope=f"label:{target_id}:{chosen.analyst}",
            definition=definition.id,
            analyst=chosen.analyst,
            question=f"Where does the author stand on “{definition.name}”?",
            empty="No skipped text is left." if skipped else "Every text has been labelled or skipped.",
            hideable=True,
            poll=reading,
        )
        if job and reading:
            waiting.progress(job)
        elif job and job.status != "done":
            waiting.stopped(workspace, job)
            plain.aside("You can go on labelling. Only the suggestions need the model.")
    with right:
        _side(chosen, definition)


def _face(card: suggestions.Card, reading: bool) -> Face:
    stance, detail = None, "No suggestion yet: the model is reading." if reading else "No suggestion."
    if card.probabilities:
        surest = max(card.probabilities)
        stance, detail = STANCES[card.probabilities.index(surest)], f"suggested, {surest:.0%} sure"
    elif card.picked == "rejected":
        detail = "You rejected this text's pseudo-label."
    return Face(card.item.text_id, card.item.body, card.item.context, card.picked, stance, detail)


def _side(chosen: Visit, definition: Definition) -> None:
    counts = targets.counts(chosen.workspace, chosen.target_id)
    st.metric("Labelled", f"{counts.labelled:,} of {counts.texts:,}")
    plain.aside(" · ".join(f"{count:,} {stance}" for stance, count in counts.stances.items()))
    if counts.disputed:
        plain.aside(f"{counts.disputed:,} with labels that disagree: see Earlier labels.")
    if counts.labelled >= ENOUGH_LABELS:
        visit.next_step("train", "Next: train")
    st.write("**Guidelines**")
    if definition.guidelines:
        plain.passage(definition.guidelines)
    else:
        plain.aside("None yet. Write them on the Targets page.")


def _earlier(chosen: Visit) -> None:
    search, state, stance = st.columns([2, 1, 1])
    words = search.text_input("Search the texts")
    states = _STATES[state.selectbox("Show", list(_STATES))]
    wanted = stance.selectbox(
        "Stance", STANCES, index=None, placeholder="any", disabled="labelled" not in states
    )
    items = labelling.search(
        chosen.workspace, chosen.target_id, words, states, wanted if "labelled" in states else None
    )
    if len(items) == labelling.SEARCH_LIMIT:
        plain.aside(f"The newest {len(items)} are shown. Search to find others.")
    relabel.table(chosen, items, "search")
