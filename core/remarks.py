"""What the reader of an analysis should be told about its pitch."""

from core.audio import Audio
from core.contour import Contour
from core.layers import PitchTrack
from core.misalignment import pitch_against_audio
from core.pitch import SHORTEST_CLIP
from core.settings import PitchSettings, Settings


def remarks_on_pitch(
    audio: Audio | None, pitch: PitchTrack, contour: Contour, is_supplied: bool, settings: Settings
) -> list[str]:
    remarks = []
    if not len(contour.runs):
        remarks.append(why_empty(None if is_supplied else audio, pitch, settings))
    elif (
        pitch.is_of_a_mixture and settings.pitch.tracker == "auto" and not settings.pitch.separation
    ):
        remarks.append(
            "The singing seems to be accompanied, so the `melody` tracker followed the voice. It "
            "errs more often than `yin` does on a solo, and hears only C♯2 to E6: check the "
            "contour."
        )
    if is_supplied and audio:
        remarks += pitch_against_audio(pitch, audio)
    if is_supplied and settings.pitch != PitchSettings(channel=settings.pitch.channel):
        remarks.append("A pitch track was supplied, so the pitch settings had no effect.")
    return remarks


def why_empty(tracked: Audio | None, pitch: PitchTrack, settings: Settings) -> str:
    """The reason for a contour without any pitch. `tracked` is the audio, if it was tracked."""
    if pitch.has_pitch:
        return "Every passage that has a pitch is excluded."
    if tracked is None:
        return "The pitch track has no voiced frames."
    if tracked.duration < SHORTEST_CLIP:
        return (
            f"The audio is too short to analyse: {tracked.duration:.3f} s, under {SHORTEST_CLIP} s."
        )
    if tracked.peak == 0:
        return "The audio is silent, or its channels cancel each other."
    if pitch.is_of_a_mixture:
        return (
            "No singing was found: the audio seems to hold only instruments or noise. "
            "For a solo instrument, set `pitch.tracker` to `yin`."
        )
    low, high = settings.pitch.min_hz, settings.pitch.max_hz
    return (
        f"The audio has no pitch between {low:g} and {high:g} Hz: it holds only silence or noise."
    )
