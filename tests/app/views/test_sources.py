"""Texts from platforms, and documents, brought in through the browser."""

from playwright.sync_api import expect

from app.services.corpus import targets
from app.services.labels import labelling


def test_cleaning_is_shown_and_can_be_switched_off_and_documents_become_rows(
    workspace, server, page, click, upload, csv_file
):
    targets.add(workspace, "fees")
    server.start()
    page.goto(f"{server.url}/targets")
    upload(csv_file("id,title,selftext", (1, "No fees", "Tea &amp; cake"), (2, "", "[deleted]")))
    said = page.get_by_text("read as plain text: 1 row. Read with “title” before the text: 1 row. To be excl")
    expect(said).to_be_visible()
    page.get_by_text("Clean the texts").click()
    expect(said).to_have_count(0)
    page.get_by_text("Clean the texts").click()
    expect(said).to_be_visible()
    click("Import")
    expect(page.get_by_text("You can bring them back under Manage texts, in Scope.")).to_be_visible()

    click("Upload documents", "radio")
    letters = [{"name": "letter.txt", "mimeType": "text/plain", "buffer": text} for text in (b"Yes", b"No")]
    upload(letters, "TXT, DOCX or PDF")
    expect(page.get_by_text("2 rows, 0 with a label.")).to_be_visible()
    click("Import")
    expect(page.get_by_text("Added 2 rows and 0 labels.")).to_be_visible()
    read = {item.body for item in labelling.look_up(workspace, 1, range(1, 5)).values()}
    assert read >= {"No fees\n\nTea & cake", "Yes", "No"} and targets.counts(workspace, 1).excluded == 1
