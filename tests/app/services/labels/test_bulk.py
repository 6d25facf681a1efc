"""Labelling many texts at once, undoing it, and notes."""

import pytest

from app.services.audits import auditing
from app.services.corpus import targets
from app.services.imports import demo
from app.services.labels import bulk, labelling, review, teams

A, B, C = 20, 21, 22  # texts of `cars` that have no label


@pytest.fixture
def stances(workspace):
    def of(*text_ids, target=1):
        items = labelling.look_up(workspace, target, text_ids)
        return [items[text_id].stance for text_id in text_ids]

    return of


def test_undo_takes_back_the_batch_that_it_names_once_and_only_for_its_maker(
    workspace, cars, relabel, stances
):
    relabel([A], "favor")
    relabel([B, C], "against")
    second, first = bulk.undoable(workspace, cars, "Ana", "search")
    assert [bulk.described(one) for one in (first, second)] == [
        "the label favor on 1 text",
        "the label against on 2 texts",
    ]
    assert not bulk.undoable(workspace, cars, "ben", "search")
    bulk.undo(workspace, cars, second, "ben")
    assert stances(A, B, C) == ["favor", "against", "against"]
    assert bulk.undo(workspace, cars, second, "ana") == "Undone: the label against on 2 texts."
    assert "Nothing was changed" in bulk.undo(workspace, cars, second, "ana")
    assert stances(A, B, C) == ["favor", None, None]


def test_undo_never_reaches_another_target(workspace, cars, relabel, stances):
    buses = targets.add(workspace, "buses")
    targets.reuse_texts(workspace, buses, cars, "ana")
    relabel([A], "favor", picked="map")
    assert not bulk.undoable(workspace, buses, "ana", "map")
    bulk.undo(workspace, buses, *bulk.undoable(workspace, cars, "ana", "map"), "ana")
    assert stances(A) == ["favor"]


def test_undo_says_which_texts_keep_a_later_label(workspace, cars, relabel, undo, label, press, stances):
    relabel([A, B], "favor")
    relabel([A], "none", "ben")
    assert "1 were changed since" in undo()
    assert stances(A, B) == ["none", None]

    key = label(C, "favor")
    relabel([C], "against")
    late, plain = press(C, action="undo", undoes=key), press(B, action="undo", undoes=label(B, "favor"))
    remarks = labelling.save(workspace, [late, plain]).remarks
    assert list(remarks) == [late["key"]] and "the later change stays" in remarks[late["key"]]
    assert stances(B, C) == [None, "against"]


def test_labels_are_replaced_only_if_asked_and_as_they_were_seen(workspace, cars, relabel, label, stances):
    label(A, "favor", analyst="ben")
    saved = relabel([A, B], "none", picked="map", replace=False)
    assert saved.said("none") == "Saved, for 1 text: none. Left alone: 1 with a person's label."

    seen = list(labelling.look_up(workspace, cars, [A, B, C]).values())
    relabel([B], "favor", "ben")
    label(C, "favor", analyst="ben")
    saved = bulk.relabel(workspace, cars, seen, "against", "ana", "map", replace=True)
    assert (saved.replaced, saved.kept.total()) == (1, 2)
    assert stances(A, B, C) == ["against", "favor", "favor"]


def test_a_colleagues_label_beside_ones_own_counts_as_theirs(workspace, cars, label):
    for text, analyst, stance in (
        (13, "ben", "favor"),
        (13, "ana", "favor"),
        (14, "ana", "none"),
        (14, "Ana", "favor"),
    ):
        label(text, stance, analyst=analyst)
    assert bulk.by_others(workspace, cars, labelling.look_up(workspace, cars, [13, 14]).values(), "ana") == 1


def test_a_verdict_in_bulk_leaves_a_colleagues_verdict_alone(workspace, cars, stances):
    review.judge(workspace, None, cars, {A: "favor"}, "against", "ben")
    assert review.judge(workspace, None, cars, {A: "favor", B: "favor"}, "accept", "ana").texts == 1
    assert stances(A, B) == ["against", "favor"]


def test_audit_rows_and_waiting_labels_are_never_changed_in_bulk(workspace, cars, relabel, label, stances):
    auditing.begin(workspace, cars, "ana")
    label(A, "favor", picked="audit")
    assert relabel([A, B], "none").kept == {"in the audit": 1}
    teams.set_double_coding(workspace, cars, 100)
    label(C, "favor", picked="double")
    assert relabel([C], "none", "ben").kept == {"waiting for a second analyst": 1}
    teams.set_double_coding(workspace, cars, 0)
    assert stances(A, B, C) == ["favor", "none", "favor"]


def test_a_note_outlasts_a_new_label_an_undo_and_a_skip(workspace, cars, label, relabel):
    label(A, "favor", note="sarcasm?")
    relabel([A], "against", "ben")
    label(B, action="undo", undoes=label(B, "favor", note="ask Ben"))
    label(C, action="skip", note="in Welsh")
    label(C, "none", analyst="Ben", note="spam")
    assert labelling.notes(workspace, cars, [A, B, C]) == {
        A: {"ana": "sarcasm?"},
        B: {"ana": "ask Ben"},
        C: {"ana": "in Welsh", "ben": "spam"},
    }
    label(B, "none")  # on a card that was dealt before the note was written
    assert labelling.notes(workspace, cars, [B]) == {B: {"ana": "ask Ben"}}
    label(B, "against", note="")  # the card showed the note, and Ana emptied it
    assert not labelling.notes(workspace, cars, [B])


def test_a_text_stays_off_topic_when_it_is_labelled_none_again(workspace, cars, label, relabel):
    label(A, "none", off_topic=True)
    relabel([A, B], "none")
    assert [item.off_topic for item in labelling.look_up(workspace, cars, [A, B]).values()] == [True, False]


def test_loading_the_demo_again_keeps_edited_guidelines(workspace):
    target_id = demo.add(workspace)
    first = targets.definition(workspace, target_id)
    assert first.guidelines == demo.GUIDELINES
    targets.define(workspace, target_id, first.favor, first.against, "Mine")
    targets.archive(workspace, target_id)
    assert targets.definition(workspace, demo.add(workspace)).guidelines == "Mine"
