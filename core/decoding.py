"""Audio and video files as mono samples, read in blocks. A damaged file is refused, not patched."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import soundfile

from core.audio import BLOCK, Sound, check_channel, check_rate, mix_down
from core.errors import InputError
from core.progress import Progress, unreported
from core.units import LONGEST_RECORDING, Samples

if TYPE_CHECKING:
    from av.container import InputContainer

# libsndfile is several times faster on these, but can stop early in an MP3 without saying so.
SOUNDFILE_SIGNATURES = (b"RIFF", b"RIFX", b"RF64", b"riff", b"FORM", b"fLaC", b"caff", b".snd")

# Playlists and other formats that make FFmpeg open further files are left out.
CONTAINERS = (
    "wav,w64,aiff,caf,au,flac,ogg,mp3,aac,ac3,amr,ape,wv,mov,matroska,asf,avi,flv,mpeg,mpegts"
)
STATES_ITS_LENGTH = ("mov", "matroska", "flac", "aiff", "asf", "avi")
STAMPS_ITS_TIMES = ("mov", "matroska", "mpegts", "flv")
LONGEST_GAP = 0.1
SHORT_CHUNK = re.compile(r"(?:data|SSND|Data Size|[Rr]iff size|riff) *: (\d+) \(should be (\d+)\)")
BLOCKS_PER_FLUSH = 32
"""16 MB. Flushing an hour at once stalls whatever else uses the disk."""
REMEDY = "Copy or export it again."


class AudioFile:
    """A file on disk. Opening checks its header, and `blocks` decodes it.

    With `closes_gaps`, the sound on either side of a dropout is joined, and not refused.
    """

    def __init__(
        self,
        path: Path | str,
        *,
        name: str | None = None,
        longest: float = LONGEST_RECORDING,
        closes_gaps: bool = False,
    ) -> None:
        self.path, self.name, self.longest = Path(path), name or Path(path).name, longest
        self.rate, self.channels, self.duration = 0, 0, 0.0
        self._channel: int | None = None
        self._closes_gaps = closes_gaps
        with self.path.open("rb") as file:
            signature = file.read(4)
        if not signature:
            raise InputError(f"{self.name} is empty. {REMEDY}")
        self._native = signature in SOUNDFILE_SIGNATURES and self._probe_with_soundfile()
        if signature == b"OggS":
            self._probe_with_soundfile()
        if not self._native:
            self._probe_with_ffmpeg()
        check_rate(self.rate)
        self._check_length(self.duration)

    def blocks(self) -> Iterator[Samples]:
        count = 0
        for block in self._soundfile_blocks() if self._native else self._ffmpeg_blocks():
            count += len(block)
            self._check_length(count / self.rate)
            yield block
        self.duration = count / self.rate

    def channel(self, number: int) -> "AudioFile":
        check_channel(number, self.channels)
        chosen = copy(self)
        chosen._channel = number
        return chosen

    def _check_length(self, seconds: float) -> None:
        if seconds > self.longest:
            raise InputError(
                f"{self.name} lasts more than the limit of {self.longest:g} s. Cut it into parts."
            )

    def _check_gap(self, due: float, came: float) -> None:
        """Video players keep a gap and audio editors close it, so later times have two readings."""
        # An MP4 without an edit list stores a late start as a gap after its first packet.
        if due > LONGEST_GAP and came - due > LONGEST_GAP and not self._closes_gaps:
            raise InputError(
                f"{self.name} has a gap of {came - due:.2f} s in its sound, at about {due:.1f} s. "
                "Export it as WAV, with the program in which it is annotated."
            )

    def _truncated(self, evidence: str) -> InputError:
        return InputError(f"{self.name} is truncated or corrupt: {evidence}. {REMEDY}")

    def _probe_with_soundfile(self) -> bool:
        try:
            info = soundfile.info(self.path)
        except soundfile.LibsndfileError:
            return False
        # libsndfile shortens a truncated file to what is there, and says so only in its log.
        for declared, present in SHORT_CHUNK.findall(info.extra_info):
            if int(declared) > int(present) + 8 and not _is_placeholder(int(declared)):
                raise self._truncated(
                    f"it holds {present} of the {declared} bytes that it declares"
                )
        if "lacks an end-of-stream" in info.extra_info:
            raise self._truncated("its last page is missing")
        self.rate, self.channels, self.duration = info.samplerate, info.channels, info.duration
        # A stream that was written to a pipe does not know its length.
        return bool(0 < info.frames < 1 << 60) and not info.subtype.startswith("MPEG")

    def _soundfile_blocks(self) -> Iterator[Samples]:
        try:
            with soundfile.SoundFile(self.path) as file:
                count = 0
                while len(frames := file.read(BLOCK, "float32", always_2d=True)):
                    count += len(frames)
                    yield mix_down(frames, self._channel)
                if count < file.frames:
                    raise self._truncated(f"it ends after {count / self.rate:.1f} s")
        except soundfile.LibsndfileError as error:
            raise self._truncated(
                error.error_string.removeprefix("Error : ").rstrip(".")
            ) from error

    @contextmanager
    def _container(self) -> Iterator["InputContainer"]:
        import av  # Slow to load, and most recordings are WAV.

        options = {"format_whitelist": CONTAINERS, "protocol_whitelist": "none"}
        with (
            self.path.open("rb", buffering=0) as raw,
            open(raw.fileno(), "rb", closefd=False) as file,
        ):
            try:
                # Opened by descriptor, so that the contents decide the format and not the name.
                container = av.open(file, "r", options=options, metadata_errors="ignore")
            except (av.FFmpegError, OSError) as error:
                raise InputError(
                    f"{self.name} is not an audio or video file that can be read: it is corrupt, "
                    "truncated or of another kind. Export it as WAV or FLAC."
                ) from error
            with container:
                if not container.streams.audio:
                    raise InputError(f"{self.name} has no sound: it holds no audio stream.")
                try:
                    yield container
                except av.FFmpegError as error:
                    raise self._truncated("its audio cannot be decoded to the end") from error

    def _probe_with_ffmpeg(self) -> None:
        with self._container() as container:
            codec = container.streams.audio[0].codec_context
            if codec is None or not codec.sample_rate:
                raise self._truncated("its audio stream is in no known encoding")
            self.rate, self.channels = codec.sample_rate, codec.layout.nb_channels
            self.duration = max(container.duration or 0, 0) / 1e6
            # HE-AAC reveals its true rate only when it is decoded.
            for frame in self._frames(container):
                self.rate = frame[0]
                break

    def _ffmpeg_blocks(self) -> Iterator[Samples]:
        with self._container() as container:
            waiting, count = [], 0
            for rate, samples in self._frames(container):
                if rate != self.rate:
                    raise InputError(f"{self.name} changes its sample rate. Export it as WAV.")
                waiting.append(samples)
                count += len(samples)
                if count >= BLOCK:
                    yield np.concatenate(waiting)
                    waiting, count = [], 0
            if waiting:
                yield np.concatenate(waiting)

    def _frames(self, container: "InputContainer") -> Iterator[tuple[int, Samples]]:
        import av

        stream, kind = container.streams.audio[0], container.format.name.split(",")[0]
        reached, due, started, damaged = 0.0, 0.0, False, False
        for packet in container.demux():
            if packet.pts is not None and packet.time_base:
                reached = max(
                    reached, float((packet.pts + (packet.duration or 0)) * packet.time_base)
                )
            if packet.is_corrupt and kind in ("caf", "avi"):
                raise self._truncated(f"it breaks off at about {reached:.1f} s")
            if packet.stream.index != stream.index:
                continue
            try:
                frames = stream.decode(packet)
            except av.InvalidDataError:
                # Tags before or after an MP3's audio are common. Damage inside would shift time.
                if kind != "mp3":
                    raise
                damaged = started
                continue
            for frame in frames:
                if damaged:
                    raise self._truncated(f"it is damaged at about {reached:.1f} s")
                started = True
                if kind in STAMPS_ITS_TIMES and frame.time is not None:
                    self._check_gap(due, frame.time)
                    due = frame.time + frame.samples / frame.sample_rate
                yield (
                    frame.sample_rate,
                    _mono(frame.to_ndarray(), frame.samples, frame.format.is_planar, self._channel),
                )
        # Other lengths are guessed from the bit rate. Only an MP3 with a length header starts late.
        declared = (container.duration or 0) / 1e6
        is_stated = kind in STATES_ITS_LENGTH or (kind == "mp3" and stream.start_time)
        if is_stated and reached < declared - max(0.25, declared / 500):
            raise self._truncated(
                f"it holds {reached:.1f} of the {declared:.1f} s that it declares"
            )


def _is_placeholder(size: int) -> bool:
    """Programs that write to a pipe declare a size close to the largest possible."""
    return abs(size - 2**31) < 2**16 or abs(size - 2**32) < 2**16 or size > 2**60


def _mono(array: np.ndarray, count: int, planar: bool, channel: int | None) -> Samples:
    frames = array.T if planar else array.reshape(count, -1)
    if frames.dtype.kind == "f":
        return mix_down(frames.astype(np.float32, copy=False), channel)
    limits = np.iinfo(frames.dtype)
    half = (limits.max - limits.min + 1) / 2
    return mix_down(((frames - (limits.min + half)) / half).astype(np.float32), channel)


def save_samples(sound: Sound, path: Path, progress: Progress = unreported) -> None:
    """Write a sound as mono floats, which `AudioFile` reads back exactly and fast."""
    with soundfile.SoundFile(path, "w", sound.rate, 1, "FLOAT", format="W64") as file:
        for number, block in enumerate(sound.blocks(), 1):
            file.write(block)
            if number % BLOCKS_PER_FLUSH == 0:
                file.flush()
            progress("decoding", file.frames / sound.rate / max(sound.duration, 1.0))
