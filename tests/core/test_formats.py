import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.errors import InputError
from core.formats import read_layer
from core.units import HOP
from tests.core.reading import read, spans
from tests.files import textgrid

PITCH = {
    "Tony": "1.00,220.5\n1.01,0\n1.02,1046.5\n1.03,221\n",
    "Tony with labels": "1.00,220.5\n1.01,0\n1.02,1046.5,1046.5\n1.03,221\n",
    "Sonic Annotator": '"/a b/c.wav",1.00,220.5\n,1.01,-220\n,1.02,1046.5\n,1.03,221\n',
    "frame left out": "1.00,220.5\n1.02,1046.5\n1.03,221\n",
    "time repeated": "1.00,220.5\n1.01,0\n1.02,1046.5\n1.02,1046.5\n1.03,221\n"
    + "".join(f"1.{i:02},0\n" for i in range(4, 20)),
    "named": "F0 (Hz),Time (s)\r\n220.5,1.00\r\nNaN,1.01\r\n1046.5,1.02\r\n221,1.03\r\n",
    "German Excel": "\ufeffAria 3;\n\nTIME;Frequency\n1;220,5\n1,01;\n;\n1,02;1.046,5\n1,03;221\n",
    "thousands": 'time,hz\n1,220.5\n1.01,0\n1.02,"1,046.5"\n1.03,221\n',
    "space after comma": "1.00, 220.5\n1.01, 0\n1.02, 1046.5\n1.03, 221\n",
    "full width": "１．００,２２０．５\n1.01,0\n1.02,1046.5\n1.03,221\n",
    "spaces": "# melody\n1.00   220.5\n1.01   --undefined--\n1.02\t1046.5\n1.03   221\n",
    "milliseconds": "time_ms\tf0\n1000\t220.5\n1010\t0\n1020\t1046.5\n1030\t221\n",
    "clock": "time,f0\n0:01.00,220.5\n0:01.01,0\n0:01.02,1046.5\n0:01.03,221\n",
    "CREPE": "time,frequency,confidence\n1,220.5,.9\n1.01,80,.1\n1.02,1046.5,.9\n1.03,221,.9\n",
    "voicing column": "t,f0,voiced\n1,220.5,True\n1.01,80,False\n1.02,1046.5,T\n1.03,221,True\n",
    "voicing as floats": "t,f0,voiced\n1,220.5,1.000\n1.01,80,0.000\n1.02,1046.5,1e0\n1.03,221,1\n",
    "voicing as chances": "t,f0,voicing\n1,220.5,.9\n1.01,80,.01\n1.02,1046.5,.6\n1.03,221,.9\n",
    "in German": "t;f0;voiced\n1;220,5;WAHR\n1,01;80;FALSCH\n1,02;1046,5;WAHR\n1,03;221;WAHR",
}


@pytest.mark.parametrize("name", PITCH)
def test_pitch_files_give_one_track(name):
    track = read(PITCH[name], "pitch")
    np.testing.assert_allclose(track.time[:4], [1, 1.01, 1.02, 1.03])
    np.testing.assert_array_equal(track.hz[:4], [220.5, np.nan, 1046.5, 221])


@given(
    seed=st.integers(0, 10**6),
    hop=st.sampled_from([HOP, 0.01, 128 / 44100]),
    digits=st.sampled_from([3, 6, 9]),
)
def test_rounded_times_and_omitted_rests_keep_every_value_in_its_frame(seed, hop, digits):
    random = np.random.default_rng(seed)
    frames = np.flatnonzero(np.repeat(np.arange(41) % 2 == 0, random.integers(20, 200, 41)))
    hz = random.uniform(100, 900, len(frames)).round(3)
    track = read(
        "".join(f"{i * hop:.{digits}f},{f}\n" for i, f in zip(frames, hz, strict=True)), "pitch"
    )
    np.testing.assert_array_equal(track.hz[track.hz > 0], hz)
    np.testing.assert_allclose(track.time[track.hz > 0], frames * hop, atol=0.0006)


def test_times_with_five_significant_digits_are_still_one_frame_each():
    track = read("".join(f"{i * HOP:.5g},{100 + i % 97}\n" for i in range(20_000)), "pitch")
    np.testing.assert_array_equal(track.hz, 100 + np.arange(20_000) % 97)
    assert track.hop == pytest.approx(HOP)


@pytest.mark.parametrize(
    "text",
    [
        "0.5,220,0.4\n1.0,440,0.3\n1.5,220,0.5\n",
        '"a.wav",0.5,0.4,220\n,1.0,0.3,440\n,1.5,0.5,220\n',
        "0.5 0.9 220\n1.0 1.3 440\n1.5 2.0 220\n",
        "0.5,0.9,57\n1.0,1.3,69\n1.5,2.0,57\n",
        "TIME,VALUE,DURATION,LEVEL,LABEL\n0.5,220,0.4,1\n1.0,440,0.3,1\n1.5,220,0.5,1\n",
        "Start (s)  End (s)  Pitch (Hz)\n0.5  0.9  220\n1.0  1.3  440\n1.5  2.0  220\n",
        "Start time End time Pitch in Hz\n0.5 0.9 220\n1.0 1.3 440\n1.5 2.0 220\n",
        "onset (in ms) offset (in ms) midi\n500 900 57\n1000 1300 69\n1500 2000 57\n",
        "start end hz label\n0.5 0.9 220\n1.0 1.3 440\n1.5 2.0 220\n",
        "start,end,pitch\nms,ms,MIDI\n500,900,57\n1000,1300,69\n1500,2000,57\n",
        "midi;Offset;Onset\n57;2;1,5\n57;0,9;0,5\n69;1,3;1\n",
    ],
)
def test_note_layouts_are_told_apart(text):
    assert spans(read(text, "notes")) == [(0.5, 0.9, 220), (1, 1.3, 440), (1.5, 2, 220)]


@pytest.mark.parametrize(
    ("unit", "start", "end"),
    [
        ("- ss.msec", "1.200", "62.500"),
        ("- hh:mm:ss.ms", "00:00:01.200", "00:01:02.500"),
        ("- msec", "1200", "62500"),
        ("(min:sec)", "0:01.2", "1:02.5"),
        ("(ms)", "1,200.0", "62,500.0"),
        ("(ms)", "1 200", "62 500"),
    ],
)
def test_a_header_may_say_how_times_are_written(unit, start, end):
    text = f"Begin Time {unit}\tEnd Time {unit}\tsyllable\n{start}\t{end}\tma\n"
    assert spans(read(text, "syllables")) == [(1.2, 62.5, "ma")]


@pytest.mark.parametrize(
    ("text", "kind", "cause"),
    [
        ("start (ms);end (ms)\n950;1,200\n", "notes", "1,200, which could be thousands"),
        ("start (ms);end (ms)\n1.200;62.500\n", "notes", "1.200, which could be thousands"),
        ("start (mm.ss),end (mm.ss)\n0.59,1.02\n", "notes", "written as mm.ss"),
        ("start (mm:ss:ff),end\n0:01:05,0:02:10\n", "notes", "written as ss:ff"),
        ("Start point End point Level\n1 2 80\n", "notes", "5 words, and its rows have 3"),
        ("recording,start,end\na,0,1\nb,1,2\n", "exclusions", "names 2 recordings"),
        ("start,end,label\n0,1,ma\n0,0.2,m\n0.2,1,a\n", "syllables", "rows lie inside others"),
        ("start,end\n0:01:200,0:02:500\n", "notes", "'0:01:200' where a number belongs"),
        ("t,f0,voiced\n0,220,1\n0.01,220,\n", "pitch", "Line 3 does not say whether"),
        ("t,f0,voicing\n0,220,3\n0.01,220,97\n", "pitch", "Line 2 does not say whether"),
        ("t,f0,voiced\n0,220,oui\n0.01,220,non\n", "pitch", "Line 2 has 'oui'"),
    ],
)
def test_times_and_flags_with_two_readings_are_refused(text, kind, cause):
    with pytest.raises(InputError, match=cause):
        read(text, kind)


def test_a_table_of_several_tiers_gives_one_with_the_others():
    text = "tmin\ttier\ttext\ttmax\n0\tsyllable\tma\t1\n0\tphone\tm\t0.2\n0.2\tphone\ta\t1\n"
    (syllable,) = read(text, "syllables")
    assert (syllable.label, syllable.attributes) == ("ma", {"phone": "m a"})
    assert spans(read(text, "labels", tier="phone")) == [(0, 0.2, "m"), (0.2, 1, "a")]


@pytest.mark.parametrize("hop", [512 / 44100, 512 / 48000, 0.0125])
def test_times_with_two_decimals_make_no_gaps(hop):
    rows = [f"{i * hop:.2f},220\n" for i in range(1000)]
    track = read("".join(rows), "pitch")
    assert (track.hop, len(track.hz)) == (pytest.approx(hop, rel=1e-3), 1000)
    with pytest.raises(InputError, match="rounded too coarsely"):
        read("".join(rows[:400] + rows[600:]), "pitch")


def test_an_ambiguous_table_lists_its_readings_and_then_takes_one():
    with pytest.raises(InputError, match=r'"duration".*Sonic Annotator.*"end".*MIREX'):
        read("0.5,0.9,220\n", "notes")
    assert spans(read("0.5,0.9,220\n", "notes", columns=["start", "end", "pitch"])) == [
        (0.5, 0.9, 220)
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
def test_extra_columns_are_kept_in_any_encoding(encoding):
    text = 'Start,End,Syllable,Tone,Line\n0,1,"看, 大",4,看大王在帐中和衣睡稳\n'
    text += "1,2,王,,我这里出帐外且散愁情\n"
    first, second = read(text.encode(encoding), "syllables")
    assert (first.label, first.attributes["Tone"]) == ("看, 大", "4")
    assert second.attributes == {"Line": "我这里出帐外且散愁情"}


def test_element_types_may_be_spelled_freely():
    text = "start,end,type\n0,1, Steady\n1,2,VIBRATO\n2,3,t\n"
    assert [e.type for e in read(text, "elements")] == ["steady", "modulating", "transitory"]


TIERS = {
    "line": [(0, 2, "one line")],
    "Syllables": [(0, 0.5, ""), (0.5, 1, 'a "b" = 3\n[c] !'), (1, 2, "妈")],
    "tone": [(0, 1.01, "2"), (1.01, 2, "1")],
}


@pytest.mark.parametrize("long", [True, False])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_textgrid_gives_its_obvious_tier_with_the_others(long, encoding):
    syllables = read(textgrid(TIERS, long=long).encode(encoding), "syllables")
    assert spans(syllables) == TIERS["Syllables"][1:]
    assert [s.attributes for s in syllables] == [{"line": "one line", "tone": t} for t in "21"]


def test_a_tier_can_be_chosen_by_name_or_number():
    with pytest.raises(InputError, match=r"1 \('line'\), 2 \('Syllables'\), 3 \('tone'\)"):
        read(textgrid(TIERS), "notes")
    assert read(textgrid(TIERS), "notes", tier=3) == read(textgrid(TIERS), "notes", tier="TONE")


@pytest.mark.parametrize(
    ("text", "kind", "cause"),
    [
        ("", "pitch", "empty"),
        ("time,f0\n", "pitch", "no rows"),
        ("0,220\n0.01,22O\n0.02,220\n", "pitch", "Line 2 has '22O'"),
        ("O.5,220\n0.51,220\n0.52,220\n", "pitch", "Line 1 has 'O.5'"),
        ("0,220\n1e9,220\n", "pitch", "Line 2 has the time 1e"),
        ("0,220\n0.01,inf\n", "pitch", "Line 2 has an infinite"),
        ("0,220\n10,220\n20,220\n", "pitch", "10 s apart"),
        ("0,60\n0.01,60.2\n", "pitch", "Hz or MIDI"),
        ("time,pitch (cents)\n0,6000\n0.01,6000\n", "pitch", "cents"),
        ("FRAME,VALUE\n0,220\n256,220\n", "pitch", "sample_rate"),
        ("5,220\n5.01,220\n0,220\n0.01,220\n", "pitch", "Line 3 goes back"),
        ('"a.wav",0,220\n"b.wav",0,220\n', "pitch", "2 audio files"),
        ("start,end\n0,1\n3,2\n", "notes", "Line 3 ends at 2 s, before"),
        ("start,end\n#VALUE!,1\n1,2\n", "notes", "Line 2 has '#VALUE!'"),
        ("start,end\n0,1\n,2\n", "notes", "Line 3 has no start"),
        ('start,end,label\n0,1,"a\n1,2,b\n', "notes", "never closed"),
        ("start,end,type\n0,1,wobble\n", "elements", "Line 2 has the type 'wobble'"),
        ("start,end,type\n0,1,steady\n0.5,2,steady\n", "elements", "overlaps"),
        (textgrid(TIERS)[:-60], "syllables", "truncated"),
        (textgrid(TIERS), "pitch", "no pitch track"),
        (b"RIFF\0\0\1\xff" * 50, "notes", "text file|no rows"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(text, kind, cause):
    with pytest.raises(InputError, match=rf"f\.csv.*({cause})"):
        read(text, kind)


def test_a_label_may_begin_like_a_comment():
    assert spans(read("label,start,end\n# note\n#1,0,1\nb,1,2\n", "labels")) == [
        (0, 1, "#1"),
        (1, 2, "b"),
    ]


def test_odd_letters_in_utf_8_are_not_taken_for_another_encoding():
    assert read("0.100000\t0.300000\tNië Müvî-Tuçbôrô\n", "labels")[0].label == "Nië Müvî-Tuçbôrô"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16-le", "cp1252"])
def test_a_file_full_of_accents_keeps_them_and_a_guess_is_named(encoding):
    text = "start,end,label\n" + "".join(f"{n},{n}.5,été\n" for n in range(40))
    reading = read_layer(text.encode(encoding), "syllables")
    assert {segment.label for segment in reading.content} == {"été"}
    assert any("1252" in notice for notice in reading.notices) == (encoding == "cp1252")
