import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.errors import UserError
from app.models.llm import replies
from app.models.llm.client import Server
from tests.support.llm_server import completion, saying


def token(text, **others):
    return {"token": text, "top_logprobs": [{"token": t, "logprob": math.log(p)} for t, p in others.items()]}


@pytest.mark.parametrize(
    ("words", "stance"),
    [
        (saying("against"), "against"),
        ('```json\n{ "stance" : "None" }\n```', "none"),
        ("Favour.", "favor"),
        ("Stance: **against**", "against"),
        ('<think>none, or "favor"?</think>\n{"stance": "against"}', "against"),
        ("", None),
        ("None of your business", None),
        ("I am against answering that.", None),
        ("favor or against", None),
        ('{"stance": null}', None),
        ('{"stance": "neutral"}', None),
        ('{"stance": "favor"}\n{"stance": "none"}', None),
        ('{"stance": "non', None),
        ("<think>none", None),
        ("agaınst", None),
    ],
)
def test_only_a_whole_answer_is_one(words, stance):
    assert replies.read(completion(words)).stance == stance


def test_probabilities_come_from_the_token_that_begins_the_answer():
    thinking = [token("<think>"), token("against", against=0.1, none=0.9), token("</think>")]
    answer = token(' "ag', **{' "ag': 0.5, " Against": 0.1, ' "fav': 0.15, "n": 0.05, "neutral": 0.2})
    tokens = [*thinking, token('{"stance":'), answer, token("ainst", ainst=1.0), token('"}')]
    reply = replies.read(completion("".join(one["token"] for one in tokens), tokens))
    assert reply.probabilities == pytest.approx([0.15 / 0.8, 0.6 / 0.8, 0.05 / 0.8], abs=1e-5)
    assert (reply.input_tokens, reply.output_tokens) == (100, 5)


def test_the_probabilities_never_contradict_the_answer():
    tokens = [token("none", none=0.3, favor=0.25, Favor=0.25)]
    assert replies.read(completion("none", tokens)).stance == "none"


_JSON = st.recursive(
    st.none() | st.floats() | st.integers() | st.sampled_from(["favor", "fav", "", "none"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["token", "logprob", "top_logprobs", "choices", "usage"]), inner)
    ),
)


@given(_JSON, st.floats() | st.integers() | st.just(-(10**400)))
def test_a_garbled_reply_never_raises_or_changes_the_answer(garbage, logprob):
    assert replies.read(garbage).probabilities is None
    odd = [{"token": "favor", "top_logprobs": [{"token": "favor", "logprob": logprob}]}]
    for tokens in (garbage, odd):
        reply = replies.read(completion("favor", tokens))
        assert reply.stance == "favor" and sum(reply.probabilities) == pytest.approx(1)


@pytest.mark.parametrize(
    ("typed", "url", "is_local"),
    [
        ("http://localhost:11434", "http://localhost:11434/v1", True),
        (" HTTP://127.0.0.1:8080/v1/chat/completions/ ", "http://127.0.0.1:8080/v1", True),
        ("http://[::1]:1234/v1/", "http://[::1]:1234/v1", True),
        ("https://llm.example/openai/v1", "https://llm.example/openai/v1", False),
        ("http://127.0.0.1.example", "http://127.0.0.1.example/v1", False),
        ("http://localhost.example", "http://localhost.example/v1", False),
        ("http://192.0.2.7:8000", "http://192.0.2.7:8000/v1", False),
    ],
)
def test_an_address_is_read_as_people_type_it(typed, url, is_local):
    server = Server.at(typed)
    assert (server.url, server.is_local) == (url, is_local)


@pytest.mark.parametrize(
    "typed",
    [
        "",
        "localhost:11434",
        "file:///v1",
        "http://a:99999",
        "http://localhost:secret@a.example",
        "http://a?k=secret",
    ],
)
def test_a_bad_address_is_refused_and_not_repeated(typed):
    with pytest.raises(UserError) as refused:
        Server.at(typed)
    assert "secret" not in str(refused.value)
