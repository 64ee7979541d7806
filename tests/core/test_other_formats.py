import bz2
import datetime
import gzip
import io
import json
import zipfile

import mido
import numpy as np
import pympi
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.errors import InputError
from core.formats import read_layer
from core.formats.writers import WRITERS
from tests.core.reading import read, spans, written
from tests.files import xlsx

SESSION = b"""<?xml version="1.0" encoding="UTF-8"?><!DOCTYPE sonic-visualiser><sv><data>
<model id="1" name="notes" sampleRate="22050" dimensions="2" resolution="256"
dataset="2" units="Hz"/>
<dataset id="2"><point frame="256" value="220"/><point frame="512" value="221"/>
<point frame="1024" value="222"/></dataset>
<model id="3" name="pitch" sampleRate="22050" dimensions="3" subtype="flexinote"
dataset="4" units="Hz"/>
<dataset id="4"><point frame="11025" duration="22050" value="220" label=""/></dataset>
<layer id="5" name="Candidates" model="99"/></data></sv>"""


@pytest.mark.parametrize("pack", [bytes, bz2.compress, gzip.compress])
def test_a_session_gives_its_layers_by_their_shape_and_not_their_name(pack):
    pitch = read(pack(SESSION), "pitch")
    np.testing.assert_array_equal(pitch.hz, [220, 221, np.nan, 222])
    assert (pitch.start, pitch.hop) == (256 / 22050, 256 / 22050)
    assert spans(read(pack(SESSION), "notes")) == [(0.5, 1.5, 220)]


def test_elan_gives_times_to_subdivisions_and_adds_its_origin(tmp_path):
    document = pympi.Eaf()
    document.add_linked_file("a.wav", time_origin="1000")
    document.add_tier("words")
    document.add_annotation("words", 0, 600, "mama")
    document.add_linguistic_type("part", "Symbolic_Subdivision", timealignable=False)
    document.add_tier("syllables", "part", "words")
    document.add_ref_annotation("syllables", "words", 100, "ma1")
    document.add_ref_annotation("syllables", "words", 100, "ma2", prev=f"a{document.maxaid}")
    document.to_file(tmp_path / "a.eaf")
    reading = read_layer((tmp_path / "a.eaf").read_bytes(), "syllables")
    assert spans(reading.content) == [(1, 1.3, "ma1"), (1.3, 1.6, "ma2")]
    assert reading.content[0].attributes == {"words": "mama"}
    assert "2 annotations have no times of their own" in reading.notices[0]


def test_an_elan_slot_without_a_time_lies_between_its_neighbours():
    slots = '<TIME_SLOT TIME_SLOT_ID="a" TIME_VALUE="0"/><TIME_SLOT TIME_SLOT_ID="b"/>'
    slots += '<TIME_SLOT TIME_SLOT_ID="c" TIME_VALUE="900"/>'
    one = '<ALIGNABLE_ANNOTATION ANNOTATION_ID="{0}" TIME_SLOT_REF1="{0}" TIME_SLOT_REF2="{1}"/>'
    tier = f'<TIER TIER_ID="t">{one.format("a", "b")}{one.format("b", "c")}</TIER>'
    assert spans(read(f"<D>{slots}{tier}</D>", "notes")) == [(0, 0.45, None), (0.45, 0.9, None)]


def test_pitch_hz_in_jams_is_a_contour_or_notes_by_its_durations():
    def document(step, duration):
        data = {"time": [0, step, 2 * step], "duration": [duration] * 3, "value": [220, 0, 440]}
        return json.dumps({"annotations": [{"namespace": "pitch_hz", "data": data}]})

    np.testing.assert_array_equal(read(document(0.01, 0), "pitch").hz, [220, np.nan, 440])
    assert spans(read(document(1, 0.5), "notes")) == [(0, 0.5, 220), (1, 1.5, None), (2, 2.5, 440)]
    with pytest.raises(InputError, match="no pitch contour"):
        read(document(1, 0.5), "pitch")


def test_midi_follows_changes_of_tempo_in_another_track():
    tempo = [mido.MetaMessage("set_tempo", tempo=1_000_000, time=480)]
    notes = [
        mido.Message("note_on", note=69),
        mido.Message("note_on", note=69, velocity=0, time=960),
    ]
    buffer = io.BytesIO()
    mido.MidiFile(tracks=[mido.MidiTrack(tempo), mido.MidiTrack(notes)]).save(file=buffer)
    assert spans(read(buffer.getvalue(), "notes")) == [(0, 1.5, 440)]


def midi(messages):
    buffer = io.BytesIO()
    mido.MidiFile(tracks=[mido.MidiTrack(messages)]).save(file=buffer)
    return buffer.getvalue()


A4 = [mido.Message("note_on", note=69), mido.Message("note_off", note=69, time=480)]


@pytest.mark.parametrize(
    ("controls", "semitones"),
    [
        ([], 1),
        ([(101, 0), (100, 0), (6, 12), (38, 50)], 6.25),
        ([(101, 0), (100, 0), (99, 1), (6, 12)], 1),
    ],
)
def test_a_midi_bend_has_the_range_that_the_file_sets(controls, semitones):
    setting = [mido.Message("control_change", control=c, value=v) for c, v in controls]
    (note,) = read(midi([*setting, mido.Message("pitchwheel", pitch=4096), *A4]), "notes")
    assert note.hz == pytest.approx(440 * 2 ** (semitones / 12))


@pytest.mark.parametrize("encoding", ["utf-8", "gb18030"])
def test_midi_lyrics_share_one_encoding(encoding):
    words = list("看大王在帐中和衣睡稳我这里出帐外且散愁情")
    lyrics = [mido.MetaMessage("lyrics", text=w.encode(encoding).decode("latin-1")) for w in words]
    notes = read(midi([message for one in lyrics for message in (one, *A4)]), "notes")
    assert [note.label for note in notes] == words


def test_audacity_labels_with_decimal_commas_and_frequency_lines():
    text = '0,500000\t1,000000\t"ma\n\\\t100,0\t200,0\n1,000000\t2,000000\tla la\n'
    assert spans(read(text, "syllables")) == [(0.5, 1, '"ma'), (1, 2, "la la")]


def test_a_workbook_gives_the_sheet_that_is_named_for_the_kind():
    rows = [
        ["Aria 3"],
        [],
        ["Start", "End", "Syllable", "Tone"],
        [0.5, datetime.time(0, 1, 2), "妈", 1],
    ]
    data = xlsx({"Read me": [["Hello"]], "Syllables": rows})
    (syllable,) = read(data, "syllables")
    assert (syllable.end, syllable.label, syllable.attributes) == (62, "妈", {"Tone": "1"})
    with pytest.raises(InputError, match=r"1 \('Read me'\), 2 \('Syllables'\)"):
        read(data, "phonemes")


def test_options_settle_a_layout_a_type_and_an_offset():
    assert spans(read("0.5,0.9,220\n", "notes", format="sonic-annotator")) == [(0.5, 1.4, 220)]
    assert spans(read("start,end\n1,2\n", "detections", type="vibrato", offset=-0.25)) == [
        (0.75, 1.75, "vibrato")
    ]


def test_a_crepe_track_without_its_header_is_not_taken_for_notes():
    with pytest.raises(InputError, match="pitch track"):
        read("".join(f"{i / 100},220,0.9\n" for i in range(5)), "notes")


def zipped(data):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", data)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b'<!DOCTYPE sv [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><sv>&b;</sv>', "entities"),
        (b'<!DOCTYPE D [<!ENTITY a SYSTEM "other.txt">]><D>&a;</D>', "entities"),
        (bz2.compress(bytes(1 << 20)) * 5000, "expands"),
        (gzip.compress(bytes(1 << 20)) * 50, "expands"),
        (zipped(bytes(50 << 20)), "expands"),
        (zipped(b"a"), "not an xlsx"),
        (bz2.compress(SESSION)[:-20], "truncated"),
        (SESSION[:-20], "truncated"),
        (SESSION.replace(b'frame="11025"', b""), "Line 8 lacks a value"),
        (SESSION.replace(b'dimensions="3"', b'dimensions="1"'), "only instants"),
        (b'{"annotations": ' + b"[" * 5000, "not valid JAMS"),
        (b"ooBinaryFile\x08TextGrid", "as a text file"),
        (b"MThd\0\0", "corrupt"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_hostile_or_broken_file_is_refused(data, cause):
    with pytest.raises(InputError, match=cause):
        read(data, "notes")


@pytest.mark.parametrize("name", WRITERS)
@settings(max_examples=60)
@given(seed=st.integers(0, 10**6), kind=st.sampled_from(["pitch", "notes"]))
def test_a_damaged_file_is_read_or_refused_and_never_crashes(name, seed, kind):
    random = np.random.default_rng(seed)
    data = bytearray(written(name, kind=kind if name != "audacity" else "notes"))
    scraps = [b"", b"-", b"1e999", b"nan", b'"', b"<", b"0", b"\n", b"null", b"9" * 30, b"\xff"]
    for _ in range(random.integers(1, 4)):
        at = random.integers(min(len(data), random.choice([400, len(data)])))
        data[at : at + random.integers(0, 8)] = scraps[random.integers(len(scraps))]
    try:
        content = read(bytes(data), kind)
    except InputError as error:
        assert str(error).startswith("f.csv cannot be read")  # noqa: PT017
    else:
        assert np.isfinite(content.time if kind == "pitch" else [s.end for s in content]).all()


def test_notes_without_a_unit_are_in_hz_if_midi_cannot_hold_them():
    text = written("svl").decode().replace('units="Hz"', 'units=""')
    assert 'units=""' in text
    assert [note.hz for note in read(text, "notes")] == pytest.approx([261.6, 333.3])


def test_a_tier_can_be_chosen_within_a_sheet():
    rows = [["tier", "start", "end", "text"], ["words", 0, 1, "la"], ["comment", 2, 3, "x"]]
    assert spans(read(xlsx({"Sheet1": rows}), "labels", tier="comment")) == [(2, 3, "x")]
