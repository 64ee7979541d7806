import numpy as np
import pytest
import soundfile

from benchmarks.datasets import wav
from core.decoding import AudioFile, save_samples
from core.errors import InputError
from core.pitch import track
from core.synthesis import Phrase
from tests.files import encoded, silent_film

AUDIO = Phrase(69).rest(0.5).hold(2.5).sing(48_000)
MAKERS = {
    "wav": lambda: wav(AUDIO),
    "24-bit wav": lambda: wav(AUDIO, subtype="PCM_24", format="WAVEX"),
    "rf64": lambda: wav(AUDIO, format="RF64"),
    "aiff": lambda: wav(AUDIO, format="AIFF"),
    "flac": lambda: wav(AUDIO, format="FLAC"),
    "ogg": lambda: wav(AUDIO, format="OGG"),
    "mp3": lambda: encoded(AUDIO, "mp3", "libmp3lame"),
    "m4a": lambda: encoded(AUDIO, "mp4", "aac"),
    "webm": lambda: encoded(AUDIO, "webm", "libopus"),
    "integer mkv": lambda: encoded(AUDIO, "matroska", "pcm_s16le"),
}


@pytest.fixture
def opened(tmp_path):
    def write(data, name="take.bin", **options):
        (tmp_path / name).write_bytes(data)
        return AudioFile(tmp_path / name, **options)

    return write


@pytest.mark.parametrize("name", MAKERS)
def test_every_format_keeps_pitch_and_time(name, opened):
    pitch = track(opened(MAKERS[name]()))
    assert np.nanmedian(pitch.hz) == pytest.approx(440, abs=0.2)
    assert pitch.time[pitch.hz > 0][0] == pytest.approx(0.5, abs=0.016)


@pytest.mark.parametrize("name", MAKERS)
def test_a_truncated_file_is_refused(name, opened):
    data = MAKERS[name]()
    with pytest.raises(InputError, match=r"take\.bin.*truncated"):
        list(opened(data[: len(data) * 6 // 10]).blocks())


def test_an_mp3_without_a_length_header_is_read_to_its_end(opened):
    audio = opened(encoded(AUDIO, "mp3", "libmp3lame", {"write_xing": "0"}))
    assert sum(map(len, audio.blocks())) >= len(AUDIO.samples)


def test_a_wav_that_was_written_to_a_pipe_is_whole(opened):
    data = bytearray(wav(AUDIO))
    data[4:8] = data[40:44] = b"\xff" * 4
    assert sum(map(len, opened(bytes(data)).blocks())) == len(AUDIO.samples)


def test_channels_are_averaged_and_saved_exactly(tmp_path):
    soundfile.write(tmp_path / "a.wav", np.outer(AUDIO.samples, [1, 0]), 48_000, "FLOAT")
    save_samples(AudioFile(tmp_path / "a.wav"), tmp_path / "mono")
    saved = np.concatenate(list(AudioFile(tmp_path / "mono").blocks()))
    np.testing.assert_array_equal(saved, AUDIO.samples / 2)


@pytest.mark.parametrize(
    ("data", "cause"),
    [(b"", "empty"), (b"not audio" * 500, "not an audio"), (silent_film(), "no sound")],
    ids=["empty", "text", "film"],
)
def test_other_files_are_refused(data, cause, opened):
    with pytest.raises(InputError, match=cause):
        opened(data, "take.mp3")


def test_a_playlist_is_not_followed(opened, tmp_path):
    opened(wav(AUDIO), "other.wav")
    with pytest.raises(InputError, match="not an audio"):
        opened(b"ffconcat version 1.0\nfile other.wav\n", "list.ffconcat")


def test_the_length_limit_applies_before_decoding(opened):
    with pytest.raises(InputError, match="limit"):
        opened(wav(AUDIO), longest=2)


@pytest.mark.parametrize(("container", "codec"), [("mp4", "aac"), ("webm", "libopus")])
def test_a_dropout_is_refused_because_later_times_have_two_readings(container, codec, opened):
    data = encoded(AUDIO, container, codec, lost=range(50, 75))
    with pytest.raises(InputError, match=r"gap of 0\.5\d s in its sound, at about 1\.0 s"):
        list(opened(data).blocks())
    joined = sum(map(len, opened(data, closes_gaps=True).blocks()))
    assert joined / 48_000 == pytest.approx(2.5, abs=0.05)


def test_a_late_start_that_is_stored_as_a_gap_is_none(opened):
    audio = opened(encoded(AUDIO, "mp4", "aac", {"use_editlist": "0"}, lost=range(1, 20)))
    assert sum(map(len, audio.blocks())) / 48_000 == pytest.approx(2.6, abs=0.05)
