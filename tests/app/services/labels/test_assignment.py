from datetime import timedelta

import pytest

from app.services.audits import auditing
from app.services.corpus import targets
from app.services.labels import assignment, labelling, suggestions, teams
from app.services.labels.assignment import Seen
from db.engine.errors import BusyError
from db.labelling import leases
from db.models import now
from tests.support.crowd import Crowd


@pytest.fixture
def bring(stancelab, csv_file):
    def run(numbers, stance=""):
        rows = [(f"Text {n}", stance) for n in numbers]
        stancelab("import", csv_file("text,stance", *rows), "--target", "trams")

    return run


@pytest.fixture
def deck(workspace):
    def text_ids(analyst, queue="next", **seen):
        seen = Seen(**seen)
        if queue == "audit":
            cards = auditing.progress(workspace, 1, analyst, 60, seen=seen).cards
        elif queue == "reread":
            cards = teams.to_reread(workspace, 1, analyst, 60, seen).cards
        else:
            cards = teams.deck(workspace, 1, analyst, 60, seen=seen).cards
        return [card.item.text_id for card in cards]

    return text_ids


@pytest.fixture
def later(monkeypatch):
    """Moves the assigner's clock on."""
    passed = []
    for module in (assignment, leases):
        monkeypatch.setattr(module, "now", lambda: sum(passed, start))
    start = now()
    return passed.append


@pytest.mark.both_databases
def test_twenty_analysts_during_an_import_lose_nothing_and_share_only_what_is_for_two(
    workspace, bring, eventually
):
    def meanwhile():
        eventually(lambda: len(crowd.presses) >= 20)
        bring(range(300, 900))
        eventually(lambda: len({press["analyst"] for press in crowd.presses}) == 20)
        eventually(lambda: len(crowd.presses) > len({press["text"] for press in crowd.presses}))

    bring(range(300))
    teams.set_double_coding(workspace, 1, 30)
    crowd = Crowd(workspace, 1, analysts=20, pause=0.3)
    crowd.work(meanwhile)
    assert set(crowd.faults().values()) == {0}, crowd.faults()


@pytest.mark.parametrize("queue", ["next", "audit", "reread"])
def test_a_small_corpus_goes_round_and_no_text_is_in_two_decks(queue, workspace, bring, deck):
    bring(range(24), "favor" if queue == "reread" else "")
    auditing.begin(workspace, 1, "ana")
    old = targets.definition(workspace, 1)
    targets.define(workspace, 1, old.favor, old.against, "Doubt is against.")
    teams.queue_rereading(workspace, 1)
    decks = [deck(name, queue) for name in ("ana", "ben", "cy", "di", "ed")]
    assert all(decks)
    assert len({text for one in decks for text in one}) == sum(map(len, decks))
    assert set(deck("ANA", queue)).isdisjoint(decks[1])


def test_a_hand_expires_unless_its_card_renews_it(workspace, bring, deck, later):
    bring(range(1))
    assert deck("ana") == [1]
    later(assignment.LEASE - timedelta(seconds=1))
    deck("ana", showing=[1])
    later(assignment.LEASE - timedelta(seconds=1))
    assert teams.deck(workspace, 1, "ben", 60) == ([], True)
    later(timedelta(seconds=2))
    assert deck("ben") == [1]


def test_one_who_worked_alone_gives_texts_up_once_the_browser_has_the_new_deck(bring, deck, later):
    bring(range(9))
    whole = deck("analyst")
    assert (len(whole), deck("ben")) == (9, [])
    kept = deck("analyst", showing=whole[-1:])
    assert (kept[0], len(kept), deck("ben")) == (whole[-1], 3, [])
    later(assignment.GRACE)
    assert deck("ben")
    assert set(deck("ben")).isdisjoint(kept)


def test_an_ordinary_deck_and_an_audit_do_not_hold_the_same_text(workspace, bring, deck):
    bring(range(10))
    auditing.begin(workspace, 1, "ana")
    assert set(deck("ana")).isdisjoint(audited := deck("ben", "audit"))
    assert audited


def test_an_audit_counts_nothing_past_held_rows_and_deals_them_first_when_they_come_back(
    workspace, bring, deck, label, later, audited
):
    bring(range(30))
    auditing.begin(workspace, 1, "ana")
    anas = deck("ana", "audit")
    label(deck("ben", "audit")[0], "none", picked="audit", analyst="ben")
    assert audited() == []
    later(assignment.LEASE)
    for text in anas:
        assert deck("ben", "audit")[0] == text
        label(text, "none", picked="audit", analyst="ben")
    assert len(audited()) == len(anas) + 1


def test_a_text_for_two_goes_to_one_second_analyst_at_once(workspace, bring, deck, label):
    bring(range(1))
    teams.set_double_coding(workspace, 1, 100)
    assert (deck("ana"), deck("ben")) == ([1], [])
    label(1, "favor", picked="double")
    assert (deck("ana"), deck("ben"), deck("cy")) == ([], [1], [])
    label(1, "none", picked="double", analyst="ben")
    assert deck("cy") == []


def test_an_undone_text_stays_with_its_analyst_and_nobody_else_can_undo(workspace, bring, deck, label):
    bring(range(1))
    key = label(1, "favor")
    label(1, action="undo", undoes=key, analyst="ben")
    assert targets.counts(workspace, 1).labelled == 1
    label(1, action="undo", undoes=key)
    assert (targets.counts(workspace, 1).labelled, deck("cy")) == (0, [])


def test_one_job_reads_ahead_however_fast_a_team_labels(workspace, bring, label, monkeypatch):
    monkeypatch.setattr(suggestions, "_REFILL", 1)
    bring(range(3))
    first = suggestions.read_ahead(workspace, 1)
    label(1, "favor")
    assert suggestions.read_ahead(workspace, 1).id == first.id


def test_a_name_with_a_combining_accent_can_undo(workspace, bring, label):
    bring(range(1))
    label(1, action="undo", undoes=label(1, "favor", analyst="Jose\u0301"), analyst="Jose\u0301")
    assert targets.counts(workspace, 1).labelled == 0


def test_a_text_that_is_labelled_while_the_dealer_looks_is_not_dealt(workspace, bring, label):
    bring(range(1))
    assigner = assignment.Assigner(workspace, 1, "ben", "next", Seen())
    label(1, "favor")
    assert assigner.assign([1], 60) == []


@pytest.mark.both_databases
def test_dealing_goes_on_while_another_holds_the_write_lock(workspace, bring, deck, press, monkeypatch):
    monkeypatch.setattr(labelling, "_WAIT_SECONDS", 0.01)
    bring(range(2))
    waiting = press(1, "favor")
    with workspace.db.write():
        assert suggestions.read_ahead(workspace, 1) is None
        with pytest.raises(BusyError):
            labelling.save(workspace, [waiting])
        assert (deck("ben"), deck("ana", pressed=[1])) == ([2], [])
    assert labelling.save(workspace, [waiting]).stored == {waiting["key"]: True}
