from hypothesis import given
from hypothesis import strategies as st

from streamer.index.ids import UNKNOWN, IdMap
from streamer.index.tables import USER

IDS = st.text(st.sampled_from("ab\0ÿ\ud800😀"), min_size=1, max_size=4)


@given(st.lists(st.lists(IDS, max_size=40), max_size=6), st.lists(IDS | st.just("")))
def test_ids_are_numbered_as_a_dict_would(batches, asked):
    names, plain = IdMap(USER), {}
    for batch in batches:
        assert names.add(batch).tolist() == [plain.setdefault(name, len(plain) + 1) for name in batch]
    assert names.find(asked).tolist() == [plain.get(name, UNKNOWN) for name in asked]
    assert names.ids == ["", *plain]


def test_ids_with_one_hash_stay_apart():
    """Among so many, some dozens of pairs share their 31 bits."""
    names, ids = IdMap(USER), [f"u{number}" for number in range(400_000)]
    names.add(ids[:200_000])
    assert names.find(ids).tolist() == [*range(1, 200_001), *[UNKNOWN] * 200_000]
