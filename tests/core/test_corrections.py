from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import TypeAdapter

from core.corrections import Edit, corrected
from core.corrections.segments import Move
from core.errors import InputError
from core.layers import PitchTrack, Segment
from core.synthesis import Phrase

ELEMENTS = [Segment(0, 1, "steady"), Segment(1, 1.5, "transitory"), Segment(1.5, 3, "modulating")]


def edited(content, kind, *edits, audio=None):
    return corrected(content, kind, TypeAdapter(list[Edit]).validate_python(edits), audio)[0]


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        ({"op": "move", "index": 1, "start": 1.2, "end": 1.4}, "0 s 1.2, 1.2 t 1.4, 1.4 m 3"),
        ({"op": "move", "index": 1, "start": 0.5}, "0 s 0.5, 0.5 t 1.5, 1.5 m 3"),
        ({"op": "split", "index": 2, "at": 2}, "0 s 1, 1 t 1.5, 1.5 m 2, 2 m 3"),
        ({"op": "merge", "index": 1}, "0 s 1, 1 m 3"),
        ({"op": "relabel", "index": 2, "type": "steady"}, "0 s 1, 1 t 1.5, 1.5 s 3"),
        (
            {"op": "add", "start": 2, "end": 2.2, "type": "steady"},
            "0 s 1, 1 t 1.5, 1.5 m 2, 2 s 2.2, 2.2 m 3",
        ),
        ({"op": "delete", "index": 0}, "1 t 1.5, 1.5 m 3"),
        ({"op": "offset", "seconds": -1.25}, "0 t 0.25, 0.25 m 1.75"),
    ],
)
def test_each_edit_of_segments(edit, expected):
    found = edited(ELEMENTS, "elements", edit)
    assert ", ".join(f"{s.start:g} {s.type[0]} {s.end:g}" for s in found) == expected


def test_relabelling_keeps_what_it_does_not_name():
    note = Segment(0, 1, label="ma", hz=220, attributes={"tone": "1", "line": "2"})
    (found,) = edited(
        [note], "notes", {"op": "relabel", "index": 0, "attributes": {"tone": "3", "line": ""}}
    )
    assert (found.label, found.hz, found.attributes) == ("ma", 220, {"tone": "3"})


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        ({"op": "delete", "index": 3}, "no segment 3"),
        ({"op": "split", "index": 0, "at": 1}, "inside"),
        ({"op": "move", "index": 0, "start": 2}, "from 2 to 1"),
        ({"op": "merge", "index": 2}, "follows"),
        ({"op": "add", "start": 4, "end": 5}, "steady, modulating"),
        ({"op": "unvoice", "start": 0, "end": 1}, "does not apply"),
        ({"op": "offset", "seconds": -5}, "out of the recording"),
    ],
)
def test_an_impossible_edit_says_why(edit, cause):
    with pytest.raises(InputError, match=f"Edit 1.*{cause}"):
        edited(ELEMENTS, "elements", edit)


TIME, INDEX = st.floats(0, 4).map(lambda time: round(time, 2)), st.integers(0, 3)
EDITS = st.one_of(
    st.fixed_dictionaries(
        {"op": st.just("move"), "index": INDEX}, optional={"start": TIME, "end": TIME}
    ),
    st.fixed_dictionaries({"op": st.just("split"), "index": INDEX, "at": TIME}),
    st.fixed_dictionaries({"op": st.sampled_from(["merge", "delete"]), "index": INDEX}),
    TIME.map(lambda start: {"op": "add", "start": start, "end": start + 0.3, "type": "steady"}),
)


@given(st.lists(EDITS, max_size=12))
def test_elements_never_overlap_whatever_is_done_to_them(edits):
    elements = ELEMENTS
    for edit in edits:
        try:
            elements = edited(elements, "elements", edit)
        except InputError as error:
            assert "Edit 1" in str(error)  # noqa: PT017
        assert all(s.start < s.end for s in elements)
        assert all(a.end <= b.start for a, b in pairwise(elements))


def test_pitch_edits_change_only_their_stretch():
    pitch = PitchTrack(0, 0.01, np.full(6, 220.0))
    shift = {"op": "shift_octave", "start": 0.01, "end": 0.03, "octaves": -1}
    found = edited(pitch, "pitch", shift, {"op": "unvoice", "start": 0.04, "end": 0.05})
    np.testing.assert_array_equal(found.hz, [220, 110, 110, 220, np.nan, 220])
    assert (pitch.hz == 220).all()


def test_tracking_again_fills_a_stretch_on_the_layers_own_grid():
    phrase = Phrase(57).hold(4).hold(2, rate=6, extent=1)
    truth = phrase.track(0.01)
    retrack = {"op": "retrack", "start": 4.5, "end": 5.5, "min_hz": 150, "max_hz": 300}
    found = edited(PitchTrack(0, 0.01, truth.hz * 2), "pitch", retrack, audio=phrase.sing())
    np.testing.assert_allclose(found.hz[450:550], truth.hz[450:550], rtol=0.002)
    np.testing.assert_array_equal(found.hz[:450], 2 * truth.hz[:450])


@pytest.mark.parametrize(("start", "end", "hz"), [(0.1, 1.2, 220), (0.8, 1.9, None)])
def test_a_note_keeps_its_pitch_unless_it_moves_mostly_elsewhere(start, end, hz):
    (note,) = Move(op="move", index=0, start=start, end=end).apply([Segment(0, 1, hz=220)], "notes")
    assert note.hz == hz
