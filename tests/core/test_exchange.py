"""What is written is read back by us, and by readers that are not ours."""

import io

import jams
import mido
import numpy as np
import parselmouth
import pympi
import pytest
from hypothesis import given
from hypothesis import strategies as st
from parselmouth.praat import call

from core.formats import midi, read_layer
from core.formats.writing import Annotated, tiers_of
from core.layers import Layers, PitchTrack, Segment
from core.pipeline import analyse
from core.synthesis import example
from core.units import HOP
from tests.core.reading import PITCH, written

RESOLUTION = {
    "textgrid": 1e-6,
    "svl": 2e-5,
    "audacity": 1e-6,
    "elan": 6e-4,
    "jams": 1e-6,
    "tony": 1e-6,
    "midi": 6e-5,
}
LABELS = st.sampled_from(
    [None, "ma", "妈", "=1+1", 'say "a"', '"open', "a, b; c", "<&>", "x = 3", "-ing", "'s"]
)


@st.composite
def layers(draw):
    segments, time = [], 0.0
    for _ in range(draw(st.integers(6, 12))):
        start = round(time + draw(st.sampled_from([0, 0, 0.013, 0.7])), 6)
        time = round(start + draw(st.floats(0.04, 2)), 6)
        segments.append(Segment(start, time, label=draw(LABELS), hz=draw(st.floats(100, 1000))))
    return segments


@pytest.mark.parametrize("name", RESOLUTION)
@given(notes=layers())
def test_notes_survive_a_round_trip(name, notes):
    found = read_layer(written(name, Annotated("a", 30, PITCH, {"notes": notes})), "notes").content
    times = [[(note.start, note.end) for note in layer] for layer in (found, notes)]
    np.testing.assert_allclose(*times, atol=RESOLUTION[name], rtol=0)
    assert [note.label for note in found] == [note.label for note in notes]
    for ours, theirs in zip(notes, found, strict=True):
        if not ours.label or name in ("tony", "svl", "jams", "midi"):
            assert theirs.hz == pytest.approx(ours.hz, rel=1e-4)


@pytest.mark.parametrize("name", ["tony", "pitchtier", "svl", "jams"])
@given(seed=st.integers(0, 10**6), hop=st.sampled_from([HOP, 0.01, 0.005]))
def test_pitch_survives_a_round_trip(name, seed, hop):
    random = np.random.default_rng(seed)
    voiced = np.repeat(np.arange(9) % 2 == 1, random.integers(5, 200, 9))
    pitch = PitchTrack(0, hop, np.where(voiced, random.uniform(100, 900, len(voiced)), np.nan))
    found = read_layer(written(name, Annotated("a", 20, pitch, {}), "pitch"), "pitch").content
    np.testing.assert_array_equal(found.hz[found.hz > 0], pitch.hz[voiced])
    np.testing.assert_allclose(found.voiced_times, pitch.voiced_times, atol=2e-5)


@pytest.mark.parametrize("name", ["textgrid", "elan", "jams"])
def test_overlaps_and_attributes_survive(name):
    detections = read_layer(written(name), "detections").content
    assert [(s.start, s.end, s.type) for s in detections] == [
        (0.9, 1.2, "portamento"),
        (1, 2.5, "vibrato"),
    ]
    assert read_layer(written(name), "syllables").content[0].attributes["tone"] == "2"


@pytest.mark.parametrize("name", ["pitchtier", "svl", "jams"])
def test_one_track_gives_the_same_features_in_any_format(name):
    def features(name):
        result = analyse(
            layers=Layers(pitch=read_layer(written(name, kind="pitch"), "pitch").content)
        )
        return [
            value
            for s in (*result.elements, *result.notes)
            for value in (s.start, s.end, s.features.median_semitones)
        ]

    assert features(name) == pytest.approx(features("tony"), abs=1e-5)


def test_praat_reads_our_files_and_we_read_praats(tmp_path):
    path = tmp_path / "file"
    path.write_bytes(written("textgrid"))
    grid = parselmouth.read(str(path))
    assert call(grid, "Get label of interval", 1, 3) == "啊"
    assert call(grid, "Get label of interval", 2, 2) == 'm"a'
    for form in ("text", "short text", "chronological text"):
        call(grid, f"Save as {form} file", str(path))
        assert [n.label for n in read_layer(path.read_bytes(), "notes").content] == [None, "啊"]
    path.write_bytes(written("pitchtier"))
    tier = parselmouth.read(str(path))
    assert call(tier, "Get value at time", 0.7) == pytest.approx(261.63, abs=0.01)
    for form in ("text", "short text", "PitchTier spreadsheet", "headerless spreadsheet"):
        call(tier, f"Save as {form} file", str(path))
        found = read_layer(path.read_bytes(), "pitch").content
        np.testing.assert_allclose(found.hz[found.hz > 0], PITCH.hz[PITCH.hz > 0])
    audio = example().sing()
    pitch = parselmouth.Sound(audio.samples.astype(float), audio.rate).to_pitch()
    for form in ("text", "short text"):
        call(pitch, f"Save as {form} file", str(path))
        found = read_layer(path.read_bytes(), "pitch").content
        np.testing.assert_allclose(np.nan_to_num(found.hz), pitch.selected_array["frequency"])
        np.testing.assert_allclose(found.time, pitch.xs())


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_jams_validates_our_file():
    document = jams.load(io.StringIO(written("jams").decode()), validate=True)
    assert [note.value for note in document.search(namespace="note_hz")[0].data] == [261.6, 333.3]
    assert len(document.search(namespace="pitch_contour")[0].data) == len(PITCH.hz)


def test_pympi_reads_our_elan_file(tmp_path):
    (tmp_path / "a.eaf").write_bytes(written("elan"))
    document = pympi.Eaf(str(tmp_path / "a.eaf"))
    assert document.get_annotation_data_for_tier("notes") == [
        (250, 1000, "261.600 Hz"),
        (1000, 2500, "啊"),
    ]


def test_our_midi_plays_at_the_right_times():
    messages = list(mido.MidiFile(file=io.BytesIO(written("midi"))))
    times = np.cumsum([message.time for message in messages]).round(4)
    assert [(t, m.note) for t, m in zip(times, messages, strict=True) if m.type == "note_on"] == [
        (0.25, 60),
        (1, 64),
    ]


def test_a_key_is_released_before_it_is_struck_again():
    notes = [Segment(0, 1.002, hz=440), Segment(1, 3, hz=440)]
    data = midi.write(Annotated("a", 3, PITCH, {"notes": notes}))
    keys = [one.type for one in mido.MidiFile(file=io.BytesIO(data)) if "note" in one.type]
    assert keys == ["note_on", "note_off"] * 2


def test_each_type_of_detection_has_a_tier_of_its_own():
    found = [Segment(0, 1, "stable"), Segment(0.5, 2, "vibrato"), Segment(3, 4, "vibrato")]
    tiers = tiers_of(Annotated("a", 4, PITCH, {"detections": found}))
    assert [[one.type for one in tier] for _, tier in tiers] == [["stable"], ["vibrato"] * 2]
