from collections import Counter

import pytest

from app.errors import UserError
from app.services.audits import auditing, sampling
from app.services.corpus import targets
from app.services.labels import labelling
from db.corpus import texts
from db.labelling import audits


@pytest.fixture
def begin(workspace):
    def draw(seed=1):
        with workspace.db.write() as session:
            return audits.order(session, sampling.begin(session, 1, "ana", seed))

    return draw


@pytest.fixture
def deck(workspace):
    def text_ids(analyst="ana", **options):
        return [card.item.text_id for card in auditing.progress(workspace, 1, analyst, 60, **options).cards]

    return text_ids


@pytest.fixture
def bring(stancelab, csv_file):
    return lambda bodies: stancelab(
        "import", csv_file("text,town", *[(body, "Ayr") for body in bodies]), "--target", "trams"
    )


def test_a_seed_fixes_the_order_and_every_row_is_as_likely_to_come_early(workspace, bring):
    """Also when the audit was extended, and whether or not a row repeats another's text."""
    bring(["Form letter"] * 6 + ["a", "b", ""])
    with workspace.db.write() as session:
        first = sampling.begin(session, 1, "ana", 0)
    bring(["c", "d", "e", "f"])

    def order(seed):
        with workspace.db.read() as session:  # rolled back
            audit = session.merge(first)
            audit.seed = seed
            return audits.order(session, sampling.begin(session, 1, "ana"))

    assert order(5) == order(5) != order(6)
    assert sorted(order(5)) == [*range(1, 9), *range(10, 14)]
    early = Counter(row for seed in range(200) for row in order(seed)[:3])
    assert all(30 < early[row] < 70 for row in range(10, 14))  # 50 each, as for any of the 12 rows


def test_a_first_draw_is_uniform_over_rows_not_texts(workspace, bring):
    bring(["Form letter"] * 6 + ["a", "b"])
    early = Counter()
    for seed in range(200):
        with workspace.db.read() as session:  # rolled back
            early.update(audits.order(session, sampling.begin(session, 1, "ana", seed))[:2])
    assert all(30 < early[row] < 70 for row in range(1, 9))


def test_a_repeated_text_is_asked_once_and_counts_for_each_row(bring, begin, deck, label, audited):
    bring(["Form letter"] * 5 + ["Own words"])
    begin()
    assert sorted(deck()) == [1, 2]
    label(1, "against", picked="audit")
    label(2, "none", picked="audit", off_topic=True)
    assert Counter((row.stance, row.off_topic) for row in audited()) == {
        ("against", False): 5,
        ("none", True): 1,
    }


def test_labels_from_outside_the_audit_answer_nothing(workspace, cars, begin, deck, label, audited):
    begin()
    before = deck()
    label(before[0], "favor", picked="review")
    label(before[1], "favor", suggestion="favor")
    assert (deck(), audited(), len(before)) == (before, [], 48)


def test_only_the_answered_start_of_the_draw_counts(workspace, cars, begin, deck, label, audited):
    begin()
    first, second, third = deck()[:3]
    keys = [label(text, "favor", picked="audit", analyst="analyst") for text in (first, third)]
    assert [row.text_id for row in audited()] == [first]
    assert auditing.progress(workspace, 1, "analyst", 60).ahead == 1
    label(second, action="skip", picked="audit", analyst="analyst")
    assert [row.state for row in audited()] == ["labelled", "skipped", "labelled"]
    assert deck("analyst", skipped=True) == [second]
    label(second, "none", picked="audit", analyst="analyst")
    assert [row.stance for row in audited()] == ["favor", "none", "favor"]
    label(first, action="undo", undoes=keys[0], picked="audit", analyst="analyst")
    assert (audited(), deck("analyst")[0]) == ([], first)


def test_a_disputed_row_has_no_stance_until_it_is_settled(workspace, bring, begin, label, audited):
    bring(["Hm"])
    begin()
    label(1, "favor", picked="audit")
    label(1, "against", picked="audit", analyst="ben")
    assert [(row.state, row.stance) for row in audited()] == [("disputed", None)]
    label(1, "none", picked="settle")
    assert [(row.state, row.stance) for row in audited()] == [("labelled", "none")]
    assert labelling.look_up(workspace, 1, [1])[1].audit


def test_later_rows_are_not_covered_until_the_audit_is_extended(
    workspace, bring, begin, deck, label, audited
):
    bring([f"Old {n}" for n in range(20)])
    old = begin()
    for text in deck()[:10]:
        label(text, "favor", picked="audit")
    bring([f"New {n}" for n in range(20)] + ["Old 1"])
    found = auditing.progress(workspace, 1, "ana", 60)
    assert (found.audit.rows, found.later_rows, max(deck()) <= 20) == (20, 21, True)

    auditing.begin(workspace, 1, "ana")
    while not set(old[:10]) <= {row.row_id for row in audited()}:
        assert deck()[0] > 20
        label(deck()[0], "against", picked="audit")
    found = auditing.progress(workspace, 1, "ana", 60)
    assert (found.audit.rows, found.later_rows, found.audit.seed) == (41, 0, 1)
    auditing.begin(workspace, 1, "ben")
    assert auditing.progress(workspace, 1, "ana", 60).audit.id == found.audit.id


def test_a_run_learns_from_audit_labels_only_if_there_are_no_others(workspace, bring, begin, label):
    def trainable():
        with workspace.db.read() as session:
            return [item.text_id for item in texts.trainable(session, 1)]

    bring(["a", "b"])
    begin()
    label(1, "favor", picked="audit")
    assert trainable() == [1]
    label(2, "against")
    assert trainable() == [2]


def test_a_lasso_on_the_map_leaves_blind_labels_alone(workspace, bring, begin, label, audited, relabel):
    bring(["a"])
    begin()
    label(1, "favor", picked="audit")
    assert relabel([1], "against", "ana", "map").texts == 0
    assert audited()[0].stance == "favor"
    relabel([1], None)
    assert audited()[0].state == "skipped"


def test_a_target_without_texts_cannot_be_audited(workspace):
    with pytest.raises(UserError, match="no texts"):
        auditing.begin(workspace, targets.add(workspace, "trams"), "ana")
