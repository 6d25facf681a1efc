import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from stance_engine.question import Example, Question
from stance_engine.settings import StccSettings
from stance_engine.training import stcc
from stance_engine.training.curriculum import select

CARS, TRAMS = Question("cars"), Question("trams")


def test_rounds_take_the_surest_fifths_of_each_target_and_stance():
    pool = [Example(question, "") for question in (CARS, CARS, TRAMS) for _ in range(5)]
    sure = [[p, 1 - p, 0] for p in (0.91, 0.95, 0.93, 0.92, 0.94)]
    unsure = [[1 - p, p, 0] for p in (0.55, 0.54, 0.53, 0.52, 0.51)]
    teacher = np.array(sure + unsure + [[p, 0, 1 - p] for p in (0.61, 0.62, 0.63, 0.64, 0.65)])
    rounds = [np.flatnonzero(select(StccSettings(rounds=5), n, pool, teacher)).tolist() for n in range(6)]
    assert rounds[:3] == [[], [1, 5, 14], [1, 4, 5, 6, 13, 14]]
    assert [len(chosen) for chosen in rounds] == [0, 3, 6, 9, 12, 15]
    assert select(StccSettings(curriculum=False), 1, pool, teacher).all()


@given(st.lists(st.tuples(st.sampled_from([CARS, TRAMS]), st.integers(0, 2)), min_size=1), st.integers(2, 9))
def test_an_epoch_holds_each_text_once_and_nearly_all_have_a_positive(groups, size):
    examples = [Example(question, str(n), stance) for n, (question, stance) in enumerate(groups)]
    batches = stcc.epoch(examples, size, np.random.default_rng(0))
    assert sorted(int(example.text) for batch in batches for example in batch) == list(range(len(groups)))
    assert all(0 < len(batch) <= 2 * size for batch in batches)
    keys = [[(example.question, example.stance) for example in batch] for batch in batches]
    assert sum(batch.count(key) == 1 for batch in keys for key in batch) <= len(set(groups))
