from random import Random

import numpy as np
import pytest

from stance_engine.text import duplicates
from stance_engine.text.differences import Comparison
from stance_engine.text.language import code_of, language_of, name_of
from tests.support.comments import comments, pairwise, sentence

POST = "The council voted last night to close the old bridge to cars for good"
CHINESE = "我们坚决反对这项新的规定，因为它会严重损害本地小企业和普通家庭的利益，请政府重新考虑。"
THAI = "เราไม่เห็นด้วยกับกฎระเบียบใหม่นี้เพราะจะทำให้ธุรกิจขนาดเล็กและครอบครัวเดือดร้อน"
LETTER = "I support the rule on wetlands. It keeps our wells clean. Farms can bear the cost. Act this year."


def firsts(*texts):
    pairs = [(text, "") if isinstance(text, str) else text for text in texts]
    return duplicates.firsts(duplicates.signatures(pairs)).tolist()


@pytest.mark.parametrize(
    "one, other, same",
    [
        (f"{POST} https://t.co/a1", f"RT @ann: {POST} https://t.co/b2", True),
        ("Ban them now", "RT @ann: RT @bob: ban them NOW!", True),
        ((POST, ""), (f"RT @ann: {POST}", POST), True),
        (CHINESE, f"尊敬的领导：{CHINESE}张三", True),
        (CHINESE, "我们完全支持这个计划，它会让城市的空气更加干净，孩子们上学的路也更安全。", False),
        (THAI, f"{THAI} สมชาย", True),
        ("👍👍", "👎👎", False),
        ("👍👍", "👍 👍", True),
        (":)", ":(", False),
        ("https://a.example/1", "https://a.example/2", False),
        ("Read this https://a.example/1", "Read this https://b.example/2", False),
        ("I support the new rule", "I oppose the new rule", False),
        (
            ("I could not agree more with you on this", "Ban cars"),
            ("I could not agree more with you on this", "No ban"),
            False,
        ),
        ((f"{LETTER} {POST}", "Ban cars"), (f"{LETTER} {POST}", "No ban"), True),
    ],
)
def test_what_is_a_near_copy(one, other, same):
    assert firsts(one, other) == [0, 0 if same else 1]


def test_a_text_at_the_length_limit_is_grouped_with_its_copy():
    random = Random(1)
    long = " ".join(sentence(random) for _ in range(14_000))[:1_000_000]
    assert firsts(long, POST, f"Dear all, {long[:-100]}", "x" * 1_000_000) == [0, 1, 0, 3]


def test_campaigns_are_found_among_comments_on_the_same_subject_in_any_order():
    made = comments(3000, seed=7)
    signed = duplicates.signatures((one.text, "") for one in made)
    found = duplicates.firsts(signed)
    scores = pairwise(made, found.tolist())
    assert min(scores["precision"], scores["recall"]) > 0.95
    assert len(set(zip(found, duplicates.firsts(signed[::-1])[::-1], strict=True))) == len(set(found))


def test_a_chain_of_similar_texts_does_not_join_the_campaigns_at_its_ends():
    random = Random(2)
    said = [sentence(random) for _ in range(40)]
    chain = [" ".join(said[start : start + 10]) for start in range(31)]
    copies = [f"{end} {sentence(random)}" for end in (chain[0], chain[-1]) for _ in range(50)]
    found = firsts(*copies, *chain)
    assert found[:100] == [0] * 50 + [50] * 50


def test_a_stock_paragraph_makes_no_campaign():
    random = Random(3)
    stock = " ".join(sentence(random) for _ in range(3))
    found = firsts(*(" ".join([stock, *(sentence(random) for _ in range(4))]) for _ in range(500)))
    assert np.bincount(found).max() < 10


def test_comments_made_of_few_stock_sentences_must_share_more_to_be_copies():
    random = Random(5)
    stock = [sentence(random) for _ in range(40)]
    found = firsts(*(" ".join(random.sample(stock, 6)) for _ in range(2000)))
    assert np.mean(np.bincount(found)[found] > 1) < 0.25


def test_a_campaign_takes_comparisons_in_proportion_to_its_size(monkeypatch):
    compared, alike, random = [], duplicates._alike, Random(4)
    monkeypatch.setattr(duplicates, "_alike", lambda *pairs: compared.append(len(pairs[1])) or alike(*pairs))
    assert set(firsts(*(f"{LETTER} {POST}. {sentence(random)}" for _ in range(3000)))) == {0}
    assert sum(compared) < 30 * 3000


@pytest.mark.parametrize(
    "changed, doubtful",
    [
        (LETTER.replace("support", "oppose"), True),
        (LETTER.replace("I support", "I don’t support"), True),
        (LETTER.replace("Farms can", "Farms cannot"), True),
        (LETTER.replace("clean", "filthy"), True),
        (LETTER.replace("I support the rule on wetlands. ", ""), True),
        (f"{LETTER} For all that, I am against it.", True),
        (f"Dear Sir,\n{LETTER} I have fished here for years.\nAnn Lee", False),
        (f"{LETTER} However I do not want it on my own land.", True),
        (f"{LETTER} My whole family supports it.", False),
        (f"RT @ann: {LETTER} https://t.co/x", False),
    ],
)
def test_a_copy_that_may_take_the_other_side_is_doubted(changed, doubtful):
    comparison = Comparison([changed, *(f"{LETTER} Signed, {name}." for name in ("Ann", "Bo Li", "Cy"))])
    assert bool(comparison.of(0).doubt) == doubtful
    assert not any(comparison.of(place).doubt for place in (1, 2, 3))


@pytest.mark.parametrize(
    "text, code",
    [
        (POST, "en"),
        ("RT @bob: Estoy totalmente en contra de esta ley injusta #StopTheBill https://t.co/x", "es"),
        ("Das ist\x00 eine\x1b schlechte \ufffe Idee für unsere ganze Stadt und ihre Kinder", "de"),
        (CHINESE, "zh"),
        ("אני מתנגד לחוק הזה", "he"),
        ("", "unknown"),
        ("No way", "unknown"),
        ("👍 👍 👍 👍 👍", "unknown"),
        ("https://example.org/this-is-an-english-address @one @two @three", "unknown"),
    ],
)
def test_languages(text, code):
    assert language_of(text) == code == code_of(name_of(code))
