from playwright.sync_api import expect

from app.services.audits import auditing
from app.services.corpus import targets
from app.services.results import agreement

TRICKS = "![x](/beacon) <img src=/beacon>"


def test_an_uploaded_audit_by_two_analysts_is_settled_extended_and_read_again(
    workspace, server, page, go, click, pick, card, saved, csv_file, stancelab, upload
):
    def bring(numbers):
        stancelab("import", csv_file("id,text", *[(n, f"Text {n}") for n in numbers]), "--target", "trams")

    bring(range(40))
    coded = [(n, f"Text {n}", "favor", who) for n in range(1, 6) for who in ("Ana", TRICKS)]
    coded += [(0, "Text 0", "favor", "Ana"), (0, "Text 0", "against", TRICKS)]
    server.start()
    page.goto(f"{server.url}/targets?target=1&analyst=Ana")
    upload(csv_file("id,text,stance,coder", *coded))
    pick("Analyst column", "coder")
    expect(page.get_by_text("6 rows, with 12 labels by 2 analysts")).to_be_visible()
    page.get_by_text("These labels are an audit").click()
    click("Import")
    expect(page.get_by_text("The audit holds 6 rows, 1 of them disputed, drawn from 40.")).to_be_visible()

    go("Label")
    page.get_by_role("link", name="Settle the disagreements").click()
    expect(page.locator(".card .detail").filter(has_text=f"{TRICKS}: against")).to_be_visible()
    expect(page.locator(".card")).to_have_count(1)
    page.keyboard.press("a")
    expect(page.get_by_text("No disagreement is left")).to_be_visible()

    bring(range(40, 50))
    go("Audit")
    expect(page.get_by_text("not drawn from 10 of the rows")).to_be_visible()
    click("Extend the audit to every row")
    expect(page.get_by_text("drawn from 50 rows")).to_be_visible()
    page.reload()
    click("±3", "radio")
    expect(page.get_by_text("Out of reach")).to_be_visible()
    skipped = card()
    page.keyboard.press("s")
    page.get_by_text("Go back to the skipped rows").click()
    expect(page.locator(".card .text")).to_have_text(skipped)
    page.keyboard.press("n")
    expect(page.get_by_text("No skipped row is left")).to_be_visible()
    assert auditing.progress(workspace, 1, "Ana", 50).skipped == 0

    old = targets.definition(workspace, 1)
    targets.define(workspace, 1, old.favor, old.against, TRICKS)
    go("Label")
    click("Earlier labels", "tab")
    click("Second reading", "radio")
    click("Queue them for a second reading")
    expect(page.locator(".card .detail")).to_contain_text("the earlier label is hidden")
    for _ in range(7):
        card()
        page.keyboard.press("n")
    expect(page.get_by_text("No text is left to read again")).to_be_visible()
    assert targets.counts(workspace, 1).stances["none"] == 7
    assert agreement.summary(workspace, 1).overall.unanimous == 5
