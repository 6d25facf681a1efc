"""The choices about a file, run by Streamlit without a browser, and the same choices as flags."""

from streamlit.testing.v1 import AppTest

ANNOTATED = """annotation_id,annotator,id,lead_time,text,view
5,ann@example.org,1,2.5,Shut the road,1 (Pro)
6,bo@example.org,1,2.5,Shut the road,2 (Anti)
7,ann@example.org,2,2.5,Keep it open,2 (Anti)
"""


def choices(content):
    import streamlit as st

    from app.files.columns.labels import NO_CLASS_NAMES
    from app.files.records import read_records
    from app.views.shared.visit import explaining
    from app.views.targets.draft import choose_columns, choose_labels, draft_of, open_draft

    with explaining():
        draft = draft_of("uploaded", "one", "project.csv", content.encode)
        table, opened = open_draft(draft, NO_CLASS_NAMES)
        mapping = choose_columns(draft, table, opened)
        if mapping.label:
            mapping = choose_labels(draft, table, mapping, opened, {"favor": "favor", "against": "against"})
        st.session_state["read"] = [(r.place, r.analyst, r.stance) for r in read_records(table, mapping)]


def test_the_label_column_that_is_picked_on_the_page_holds_the_annotators_answers():
    def pick(label, value):
        next(box for box in app.selectbox if box.label == label).set_value(value).run()
        assert not app.exception

    app = AppTest.from_function(choices, args=(ANNOTATED,), default_timeout=60).run()
    assert "choose it under “Label column”" in "".join(one.proto.body for one in app.get("html"))
    pick("Label column", "view")
    pick("Meaning of label value 1", "against")
    pick("Meaning of label value 2", "favor")
    assert app.session_state["read"] == [
        (0, "ann@example.org", "favor"),
        (0, "bo@example.org", "against"),
        (1, "ann@example.org", "against"),
    ]


def test_the_flags_do_the_same(stancelab, tmp_path):
    (path := tmp_path / "project.csv").write_text(ANNOTATED)
    flags = "--target", "cars", "--label-map", "1 (Pro)=favor,2 (Anti)=against", "--dry-run"
    for named in ((), ("--label-column", "view")):
        assert "Would add 2 rows and 3 labels" in stancelab("import", path, *flags, *named)
    path.write_text("text,ward\nShut the road,North\n")
    assert "--label-map was not used" in stancelab("import", path, *flags)
