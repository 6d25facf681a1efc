import html

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.files.cells import clean
from app.files.cleaning.markup import plain


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("I don&#39;t.<br/><br/>Tea &amp; cake", "I don't.\n\nTea & cake"),
        ("one<br>two<BR />\nthree<br><br><br><br>four", "one\ntwo\nthree\n\nfour"),
        ("<p>One</p>\n<p>Two<br></p><p>&nbsp;</p><p>Three</p>", "One\n\nTwo\n\nThree"),
        ("<p>Never closed", "Never closed"),
        ('<a href="https://x.example/?a=1&amp;b=2" class=tag>#<span>fees</span></a>', "#fees"),
        ("Why:<ul><li>cost</li><li>noise</li></ul>No.", "Why:\n\ncost\nnoise\n\nNo."),
        ("<table><tr><td>a</td><td>b</td></tr><tr><td>c</td></tr></table>", "a b\nc"),
        ('<b>Yes</b> <img alt="👍" src="a.png">', "Yes 👍"),
        ("<style>p {margin: 0}</style><!--StartFragment--><p>No<o:p></o:p></p>", "No"),
        ("Fees <5 pounds are fine,<br>but x<y and y>z", "Fees <5 pounds are fine,\nbut x<y and y>z"),
        ("<p>Use &lt;b&gt;bold&lt;/b&gt;</p>", "Use <b>bold</b>"),
        ("&gt; quoted\n\n&amp;#x200B;\n\nIt&amp;#39;s so", "> quoted\n\n\n\nIt's so"),
        ("Type &amp;lt; or &amp;amp;", "Type &lt; or &amp;"),
        ("It&#146;s &ldquo;fine&rdquo; &#55357;&#56832; &#55357;", "It’s “fine” 😀 \ufffd"),
        ("R&amp;D; then &#0;&#9999999;", "R&D; then \ufffd\ufffd"),
        ("<p> </p>", ""),
        ("One.<p>Two", "One.\n\nTwo"),
        ("&lt;p&gt;It&amp;#39;s so&lt;/p&gt;", "It's so"),
        ("<title>Form</title><script>go()</script><td nowrap>No</td>", "No"),
        ("I <del>love</del> hate it<br>Great </s>", "I ~~love~~ hate it\nGreat </s>"),
        ("<blockquote><p>Fees are good</p></blockquote>No.", "> Fees are good\n\nNo."),
    ],
)
def test_markup_is_read_as_a_browser_shows_it(written, read):
    assert plain(written) == read


@pytest.mark.parametrize(
    "text",
    [
        "AT&T; R&D; Q&A & more",
        "if a<b and c>d then I <3 it",
        "https://x.example/?a=1&copy=2&not=3",
        "the <b> tag, <sarcasm>great</sarcasm>",
        "Write to <ann@example.org>,  or\n\n\nnot",
        "Great idea </s>",
        "a <p> is a paragraph",
        "<script>alert(1)</script>",
    ],
)
def test_a_real_bracket_or_ampersand_stays(text):
    assert plain(text) == text


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.sampled_from(["<b>", "</p>", "<br>", "&", "&amp;", "&lt;", "'", '"', "é", "a", "<"])))
def test_whatever_a_site_escaped_comes_back(words):
    text = " ".join(words)
    assert plain(html.escape(text)) == plain(f"<p>{html.escape(text)}</p>") == text


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.sampled_from(["<p>", "</li>", "<br>", "&#13;", "&#xFEFF;", "&#xDC00;", "&#", " ", "a"])))
def test_what_is_read_is_fit_for_the_database(parts):
    read = plain(clean("".join(parts)))
    assert read == clean(read)
