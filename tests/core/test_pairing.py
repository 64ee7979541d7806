from pathlib import PurePosixPath

import pytest

from core.pairing.folder import plan_folder
from core.synthesis import Phrase
from tests.files import textgrid, tony_pitch

HIGH, LOW = (tony_pitch(Phrase(pitch).hold(0.3).track()) for pitch in (69, 60))
NOTES, OTHER_NOTES = b"start,end,hz\n0,0.3,220\n", b"start,end,hz\n0,0.2,220\n"


def planned(files):
    found = plan_folder(map(PurePosixPath, files), lambda path: files[str(path)], {})
    recordings = {
        one.name: sorted(f"{layer.kind} {layer.annotator or ''}".strip() for layer in one.layers)
        for one in found.plan.recordings
    }
    return recordings, sorted(map(str, found.plan.problems)), found


def test_files_beside_their_audio():
    grid = textgrid({"syllables": [(0, 1, "a")], "phones": [(0, 1, "a")]}).encode()
    files = {
        "Aria 1.WAV": b"",
        "aria_1_notesA1.csv": NOTES,
        "aria_1_notesA2.csv": OTHER_NOTES,
        "aria_1.TextGrid": grid,
        "aria_12.wav": b"",
        "aria_12.csv": HIGH,
        "aria_13_notes.csv": NOTES,
        ".DS_Store": b"",
        "notes.pdf": b"",
    }
    recordings, problems, _ = planned(files)
    assert recordings == {
        "Aria 1": ["notes A1", "notes A2", "phonemes", "syllables"],
        "aria_12": ["pitch"],
    }
    assert problems == ["aria_13_notes.csv"]


def test_a_folder_for_each_kind_and_a_table():
    files = {
        "pitch/a.csv": HIGH,
        "pitch/b.csv": LOW,
        "notes/a.csv": NOTES,
        "portamento/b.csv": b"start,end\n0,0.1\n",
        "recordings.csv": b"recording,role\na,dan\n",
        "notes/b.csv": b"start,end\n0,x\n",
    }
    recordings, problems, found = planned(files)
    assert (recordings, problems) == (
        {"a": ["notes", "pitch"], "b": ["labels", "pitch"]},
        ["notes/b.csv"],
    )
    assert found.metadata.fields == {"a": {"role": "dan"}}


def test_a_folder_for_each_annotator_with_careless_names():
    files = {
        "Yagi-bushi_R24/AB/Yagi-bushi_R24_f0.csv": HIGH,
        "Yagi-bushi_R24/AB/Yagibushi_note.csv": NOTES,
        "Yagi-bushi_R24/AB/Yagi-bushi_R24_note_sv.csv": NOTES,
        "Yagi-bushi_R24/CD/Yagi-bushi_R24_f0.csv": HIGH,
        "Yagi-bushi_R24/CD/notes.csv": OTHER_NOTES,
    }
    assert planned(files)[:2] == (
        {"Yagi-bushi_R24": ["notes AB", "notes CD", "pitch AB", "pitch CD"]},
        [],
    )


def test_two_singers_of_one_song_are_two_recordings():
    files = {
        "s1/song_f0.csv": HIGH,
        "s2/song_f0.csv": LOW,
        "s2/song_notes.csv": NOTES,
        "song_notes.csv": NOTES,
    }
    assert planned(files)[:2] == (
        {"s1/song": ["pitch"], "s2/song": ["notes", "pitch"]},
        ["song_notes.csv"],
    )


def test_singers_who_hold_the_same_note_stay_apart():
    def held(seed):
        return tony_pitch(Phrase(57).hold(2).glide(60, 0.1).hold(2).track(jitter=0.03, seed=seed))

    assert list(planned({"ann/A3_f0.csv": held(1), "bob/A3_f0.csv": held(2)})[0]) == [
        "ann/A3",
        "bob/A3",
    ]


@pytest.mark.parametrize(
    ("files", "recordings"),
    [
        (
            {"ann/aria.wav": b"", "ann/b.wav": b"", "bob/b.wav": b"", "bob/aria_f0.csv": LOW},
            {"ann/aria": [], "ann/b": [], "bob/aria": ["pitch"], "bob/b": []},
        ),
        (
            {"a.wav": b"", "a.csv": b"tmin,tier,text,tmax\n0,syllables,la,1\n0,phones,l,0.2\n"},
            {"a": ["phonemes", "syllables"]},
        ),
        ({"aria.wav": b"", "aria_take2_f0.csv": LOW}, {"aria": [], "aria_take2": ["pitch"]}),
        ({"audio/a_phrase_1.wav": b"", "notes/a_phrase_1.csv": NOTES}, {"a_phrase_1": ["notes"]}),
        ({"काला.wav": b"", "कील.wav": b"", "कील_notes.csv": NOTES}, {"काला": [], "कील": ["notes"]}),
    ],
    ids=["singer", "tiers", "take", "kind", "script"],
)
def test_a_name_that_is_nearly_anothers_does_not_mislead(files, recordings):
    assert planned(files)[:2] == (recordings, [])


@pytest.mark.parametrize(
    ("notes", "kinds"),
    [
        ([(0, 2, "creaky, check this")], ["syllables"]),
        ([(1, 1.5, "creaky")], ["syllables"]),
        ([(0, 1, "do"), (1, 2, "re")], ["notes", "syllables"]),
    ],
)
def test_a_tier_of_remarks_is_not_the_sung_notes(notes, kinds):
    grid = textgrid({"syllables": [(0, 2, "ma")], "notes": notes}).encode()
    recordings, _, found = planned({"a.wav": b"", "a.TextGrid": grid})
    assert recordings == {"a": kinds}
    notices = found.plan.recordings[0].layers[0].notices
    assert any("looks like remarks" in text for text in notices) == ("notes" not in kinds)


def test_a_file_that_says_more_is_no_copy():
    files = {
        "a.wav": b"",
        "a_syllables.csv": b"start,end,label\n0,1,ma\n",
        "a.TextGrid": textgrid({"syllables": [(0, 1, "ma")], "tone": [(0, 1, "3")]}).encode(),
        "a_notes.csv": NOTES,
        "a_notes.txt": NOTES.replace(b"220", b"440"),
    }
    recordings, _, found = planned(files)
    assert recordings == {"a": ["notes", "notes", "syllables"]}
    assert list(map(str, found.plan.skipped)) == ["a_syllables.csv"]


@pytest.mark.parametrize(
    ("path", "data"), [("bob/aria_f0.csv", LOW), ("bob/aria_notes.csv", NOTES)]
)
def test_a_file_that_may_be_another_singers_is_reported(path, data):
    recordings, _, found = planned({"ann/aria.wav": b"", "bob/song.wav": b"", path: data})
    assert recordings == {"aria": [], "song": []}
    (problem,) = found.plan.problems.values()
    assert "named after ann/aria.wav" in problem
