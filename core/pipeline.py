"""From sound to features, in the order of Li's thesis."""

from collections.abc import Mapping

from core.activity import find_activity
from core.analysis import Analysis
from core.audio import Sound, for_analysis
from core.catalogue import ResultKind
from core.contour import prepare
from core.elements.detections import detect, measure_detections
from core.elements.measures import measure_elements
from core.elements.models import Detectors, ElementModel
from core.errors import InputError
from core.flags import find_flags
from core.layers import Layers, PitchTrack, Segments
from core.notes.measures import measure_notes
from core.notes.regions import find_regions, measure_regions
from core.notes.segmentation import segment_notes
from core.ornaments.rules import find_ornaments, measure_ornaments
from core.pitch import track
from core.progress import Progress, portion, unreported
from core.provenance import methods_used
from core.remarks import remarks_on_pitch
from core.settings import Settings
from core.summary import summarise
from core.supplied import fit_layers
from core.syllables.measures import measure_syllables


def analyse(
    audio: Sound | None = None,
    *,
    layers: Layers | None = None,
    settings: Settings | None = None,
    model: ElementModel | None = None,
    tracked: PitchTrack | None = None,
    changed: Mapping[str, Segments] | None = None,
    progress: Progress = unreported,
) -> Analysis:
    """Analyse audio, a pitch track, or both. A supplied layer replaces the automatic step.

    `model` is an element model that was taught. `tracked` is the result of an earlier tracking
    with the same settings. `changed` says where the pitch was corrected after a layer was made.
    """
    layers, settings = layers or Layers(), settings or Settings()
    sound = audio.channel(settings.pitch.channel) if audio and settings.pitch.channel else audio
    signal = for_analysis(sound, portion(progress, 0, 0.2)) if sound else None
    pitch = layers.pitch or tracked
    if pitch is None:
        if audio is None:
            raise InputError("There is nothing to analyse. Give audio, a pitch track, or both.")
        pitch = track(audio, settings.pitch, signal=signal, progress=portion(progress, 0.2, 0.5))
    duration = sound.duration if sound else pitch.end
    given, overhangs = fit_layers(layers, duration)

    progress("finding elements", 0.5)
    contour = prepare(pitch, settings.contour, given.exclusions or ())
    detectors = Detectors(contour, settings.elements, model)
    elements = detectors.elements() if given.elements is None else given.elements
    elements = measure_elements(contour, elements)
    detections = (
        detect(detectors, settings.detections) if given.detections is None else given.detections
    )

    progress("finding notes", 0.7)
    notes = given.notes
    if notes is None:
        notes = segment_notes(
            contour, None if pitch.is_of_a_mixture else signal, elements, given, settings.notes
        )
    regions = find_regions(contour, elements, notes, settings.ornaments)

    progress("measuring ornaments", 0.85)
    if given.ornaments is None:
        ornaments = find_ornaments(contour, regions, settings.ornaments)
    else:
        ornaments = measure_ornaments(contour, given.ornaments, regions, settings.ornaments)
    flags, doubts = find_flags(contour, given, duration, changed or {})
    results: dict[ResultKind, Segments] = {
        "elements": elements,
        "regions": measure_regions(regions),
        "notes": measure_notes(contour, notes, elements, regions),
        "ornaments": ornaments,
        "detections": measure_detections(contour, detections),
        "syllables": measure_syllables(
            contour, given.syllables or (), given.phonemes or (), settings.syllables
        ),
        "activity": find_activity(contour),
        "flags": flags,
    }
    return Analysis(
        pitch,
        **results,
        summary=summarise(duration, contour, results),
        notices=remarks_on_pitch(signal, pitch, contour, bool(layers.pitch), settings)
        + overhangs
        + doubts,
        settings=settings,
        methods=methods_used(layers, settings, model, pitch),
    )
