from collections import Counter

import pytest

from app.services.audits import auditing
from app.services.corpus import targets

ROWS = [(str(n), f"Text {n}", ("favor", "against", "none")[n % 3]) for n in range(100)]
LATER = [(str(n), f"Text {n}", "none") for n in range(100, 200)]
SAMPLE = ROWS[::5]


def blank(rows):
    return [(number, text, "") for number, text, _ in rows]


@pytest.fixture
def bring(workspace, stancelab, csv_file):
    def run(rows, *options, header="id,text,stance", **expected):
        return stancelab("import", csv_file(header, *rows), "--target", "trams", *options, **expected)

    return run


@pytest.mark.parametrize(
    ("corpus", "rows", "header"),
    [
        (ROWS, SAMPLE, "id,text,stance"),
        (ROWS, [row[1:] for row in SAMPLE], "text,stance"),
        (ROWS, [(f"s{number}", *rest) for number, *rest in SAMPLE], "id,text,stance"),
        ([row for row in ROWS if row not in SAMPLE], SAMPLE, "id,text,stance"),
        ([], [row if row in SAMPLE else (*row[:2], "") for row in ROWS], "id,text,stance"),
        (ROWS, [row if row in SAMPLE else (*row[:2], "") for row in ROWS], "id,text,stance"),
    ],
    ids=["by id", "by text", "renumbered", "set apart", "with its source", "marked in its source"],
)
def test_a_sample_comes_in_however_it_was_kept(corpus, rows, header, bring, audited, workspace):
    if corpus:
        bring(blank(corpus))
    assert "holds 20 rows, drawn from 100." in bring(rows, "--audit", header=header)
    before = audited()
    assert Counter(row.stance for row in before) == Counter(stance for *_, stance in SAMPLE)
    assert "Added 0 rows and 0 labels" in bring(rows, "--audit", header=header)
    assert (audited(), targets.counts(workspace, 1).rows) == (before, 100)
    assert len(auditing.progress(workspace, 1, "ana", 500).cards) == 80


def test_labels_that_were_imported_before_can_be_declared_an_audit(bring):
    bring(ROWS)
    assert "holds 20 rows" in bring(SAMPLE, "--audit")


def test_a_blank_in_a_sample_is_a_skipped_row(bring):
    bring(blank(ROWS))
    assert "holds 20 rows, 2 of them skipped" in bring(blank(SAMPLE[:2]) + SAMPLE[2:], "--audit")


def test_copies_of_a_text_without_ids_are_each_a_row(bring, workspace):
    bring([["Form letter"]] * 8 + [["Own words"]], header="text")
    assert "holds 3 rows, drawn from 9." in bring(
        [("Form letter", "favor")] * 3, "--audit", header="text,stance"
    )


def test_two_samples_of_the_same_rows_make_one(bring):
    bring(blank(ROWS))
    bring(SAMPLE, "--audit")
    assert "holds 40 rows, drawn from 100." in bring(ROWS[1::5], "--audit")


@pytest.mark.parametrize("later", [LATER, LATER[:1]])
def test_importing_the_audit_again_does_not_make_it_cover_later_rows(later, bring):
    bring(blank(ROWS))
    bring(SAMPLE, "--audit")
    bring(blank(later))
    assert f"drawn from 100. It was not drawn from the other {len(later)} row" in bring(SAMPLE, "--audit")


def test_a_sample_of_the_grown_target_replaces_the_old_one(bring, audited):
    bring(blank(ROWS))
    bring(SAMPLE, "--audit")
    bring(blank(LATER))
    assert "drawn from 200." in bring((ROWS + LATER)[1::10], "--audit")
    assert {row.row_id for row in audited()[:20]} == set(range(2, 201, 10))
    assert "none of the 100 rows" in bring(ROWS[2::5], "--audit", fails=True)


def test_a_sample_of_one_file_does_not_speak_for_another(bring):
    bring(blank(ROWS))
    bring(blank(LATER))
    assert "drawn from 100. It was not drawn from the other 100 rows" in bring(SAMPLE, "--audit")


def test_a_sample_that_came_before_its_source_can_be_brought_again(bring):
    assert "drawn from 20." in bring(SAMPLE, "--audit")
    bring(blank(ROWS))
    assert "holds 20 rows, drawn from 100." in bring(SAMPLE, "--audit")


def test_two_analysts_audit_labels_may_disagree(bring):
    bring(blank(ROWS))
    rows = [(*row, who) for row in SAMPLE[1:] for who in "ab"] + [
        (*SAMPLE[0], "a"),
        ("0", "Text 0", "none", "b"),
    ]
    said = bring(rows, "--audit", "--analyst-column", "who", header="id,text,stance,who")
    assert "holds 20 rows, 1 of them disputed" in said


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (blank(SAMPLE), "no analyst's label"),
        ([*SAMPLE, ("7", "Text 7, retyped", "favor")], "line 22 is not one of the target's rows"),
        (LATER[:5] + blank(LATER[5:]), "95 of them have no label"),
    ],
)
def test_what_cannot_be_an_audit_is_refused_and_changes_nothing(rows, cause, bring, exported, workspace):
    bring(blank(ROWS))
    before = exported()
    assert cause in bring(rows, "--audit", fails=True)
    assert (exported(), auditing.progress(workspace, 1, "ana", 1)) == (before, None)


@pytest.mark.parametrize(
    ("picked", "cause"), [("review", "reviewed pseudo-label"), ("model", "a model's help")]
)
def test_an_export_of_labels_that_a_model_swayed_is_no_audit(
    picked, cause, bring, label, stancelab, tmp_path
):
    bring(blank(ROWS))
    label(3, "favor", picked=picked)
    stancelab("export", tmp_path / "all.csv")
    assert cause in stancelab("import", tmp_path / "all.csv", "--audit", fails=True)


def test_an_ordinary_file_leaves_the_audits_labels(bring, audited):
    bring(blank(ROWS))
    bring(SAMPLE, "--audit")
    before = audited()
    assert "Left as the audit has them: 13 labels" in bring([(*row[:2], "favor") for row in ROWS])
    assert audited() == before


def test_the_same_words_under_another_context_are_another_row(bring, exported):
    rows = [(f"post {n}", "I agree", ("favor", "against")[n % 2]) for n in range(30)]
    bring([row[:2] for row in rows], header="context,text")
    assert "holds 10 rows, drawn from 30." in bring(rows[::3], "--audit", header="context,text,stance")
    assert exported("stance") == [(row[2] if n % 3 == 0 else "",) for n, row in enumerate(rows)]


def test_a_sample_with_blanks_that_came_before_its_source_can_be_brought_again(bring):
    sample = blank(SAMPLE[:2]) + SAMPLE[2:]
    bring(sample, "--audit")
    bring(blank(ROWS))
    assert "holds 20 rows, 2 of them skipped, drawn from 100." in bring(sample, "--audit")


def test_a_second_sample_of_the_old_rows_does_not_cover_a_small_later_file(bring):
    bring(blank(ROWS))
    bring(SAMPLE, "--audit")
    bring(blank(LATER[:25]))
    assert "holds 30 rows, drawn from 100. It was not" in bring(ROWS[1::10], "--audit")


def test_a_sample_that_was_set_apart_may_share_form_letters(bring):
    bring([(n, "Form letter" if n < 70 else f"Text {n}", "") for n in range(100)])
    sample = [(n, "Form letter" if n < 117 else f"Text {n}", "none") for n in range(100, 124)]
    assert "holds 24 rows, drawn from 124." in bring(sample, "--audit")


def test_analysts_copies_without_ids_are_the_same_rows(bring, workspace):
    rows = [row[1:] for row in SAMPLE]
    bring(rows, "--analyst", "ana", header="text,stance")
    assert "Added 0 rows and 20 labels" in bring(rows[::-1], "--analyst", "ben", header="text,stance")
    assert "Added 2 rows" in bring([rows[0], ("New", "none")], "--analyst", "ben", header="text,stance")
