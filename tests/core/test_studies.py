"""Whole studies, on analyses that never pass through a server."""

from dataclasses import replace

import numpy as np
import pytest
from pydantic import TypeAdapter

from core.audio import Audio
from core.errors import InputError
from core.layers import Layers, PitchTrack, Segment
from core.pipeline import analyse
from core.settings import Settings
from core.stats.corpus import Performance
from core.stats.requests import Request
from core.stats.studies import run_study
from core.synthesis import Phrase


def performance(pitch, name, settings=None, syllables=None, **metadata):
    found = analyse(layers=Layers(pitch=pitch, syllables=syllables), settings=settings)

    def rows(kind):
        return [
            (s.start, s.end, s.type, s.label, s.attributes, vars(s.features))
            for s in getattr(found, kind)
        ]

    settings = found.settings.model_dump()
    return Performance(name, name, metadata, name, None, {}, settings, 1.0, rows, lambda: pitch)


def study(performances, **request):
    return run_study(performances, TypeAdapter(Request).validate_python(request))


def with_words(tones, labels=("nan", "ma", "li", "wo"), singers=("Nan", "Li", "Na", "Wu")):
    for seed, singer in enumerate(singers):
        random, phrase, syllables = np.random.default_rng(seed), Phrase(60), []
        for number in range(24):
            start, about = phrase.duration, {"tone": str(random.choice(tones))}
            phrase.glide(random.uniform(57, 63), random.uniform(0.3, 0.5))
            syllables.append(Segment(start, phrase.duration, None, labels[number % 4], None, about))
        yield performance(phrase.track(), singer, syllables=syllables, singer=singer)


def test_nan_is_a_syllable_and_a_name_but_no_tone():
    outcome = study(list(with_words(["T1", "/2/", "3.0", "4", "nan"])), kind="tones", factors=[])
    without = outcome.left_out["syllables without a tone"]
    assert 0 < without < 40
    assert outcome.result["models"][0]["n"] == 96 - without
    assert outcome.result["units"]["named"] == 4
    assert [one["tone"] for one in outcome.result["contours"]] == list("1234")
    assert "nan" in {row["label"] for row in outcome.tables["syllables"]}


@pytest.mark.parametrize("names", [("flat", "rise", "top"), ("T1", "T2", "T3")])
def test_tones_keep_the_names_of_the_users_table(names):
    table = dict(zip(names, ("33", "35", "51"), strict=True))
    outcome = study(list(with_words(names)), kind="tones", factors=[], tone_system=table)
    assert outcome.result["models"][0]["n"] == 96


def test_pairs_of_cantonese_tones_are_not_taken_for_mandarin():
    with pytest.raises(InputError, match="only Mandarin"):
        study(list(with_words(list("123456"))), kind="tone_pairs")


def test_a_model_has_no_accuracy_if_it_fails_in_a_fold(monkeypatch):
    import mixedlm

    def glmer(*arguments, real=mixedlm.glmer, **options):
        if options["nAGQ"] == 0:
            raise np.linalg.LinAlgError
        return real(*arguments, **options)

    monkeypatch.setattr(mixedlm, "glmer", glmer)
    outcome = study(list(with_words(list("1234"))), kind="tone_pairs")
    unscored = {row["model"] for row in outcome.result["accuracy"] if row["accuracy"] is None}
    assert unscored == {"mixed"}
    assert "no accuracy" in outcome.warnings[0]


@pytest.mark.parametrize("key", [69, 68.52])
def test_a_folded_peak_keeps_its_share_at_the_seam(key):
    pitch = Phrase(key).hold(3).glide(key + 7, 0.1).hold(3).track()
    peaks = study([performance(pitch, "a")], kind="intonation", fold_octaves=True).result["peaks"]
    assert [peak["share"] for peak in peaks] == pytest.approx([0.5, 0.5], abs=0.02)


@pytest.mark.parametrize(("longest_dropout", "error"), [(0.02, False), (0.2, True)])
def test_a_study_sees_the_contour_that_the_analysis_saw(longest_dropout, error):
    settings = Settings(contour={"longest_dropout": longest_dropout})
    broken = PitchTrack(0, 0.01, np.repeat([220, 0, 330], [30, 15, 30]))
    leap = PitchTrack(0, 0.01, np.repeat([220, 330], 30))
    both = [performance(broken, "a", settings), performance(leap, "b")]
    (phrase,) = study(both, kind="imitation", model="a").result["phrases"]
    # Only a bridged dropout makes a glide, which the imitation lacks.
    assert (phrase["error_semitones"] > 0.15) == error


def test_analyses_by_another_version_are_named():
    first, second, *_ = with_words(["1"])
    outcome = study([replace(first, version="0.1.0"), second], kind="comparison", group_by="singer")
    assert "made by Melograph 0.1.0 (in 1)" in outcome.methods
    assert any("differ in the version" in warning for warning in outcome.warnings)


def sung(steps, beat=0.6):
    phrase = Phrase(60)
    for number, step in enumerate(steps):
        phrase.glide(60 + step, 0.08).hold(beat * (1 + number % 3))
    return phrase.track()


def test_a_tune_is_no_modulation_and_a_fragment_is_no_imitation():
    steps = [0, 4, 2, 7, 0, 5, 4, 0, 7, 2]
    takes = {"model": sung(steps), "whole": sung(steps, 0.7), "part": sung(steps[:2])}
    outcome = study(
        [performance(*take[::-1]) for take in takes.items()], kind="imitation", model="model"
    )
    assert outcome.result["ratios"] == []
    assert outcome.result["shapes"][0]["extent"] is None
    assert [(row["name"], row["same_type"]) for row in outcome.result["phrases"]] == [("whole", 1)]
    held = [row["duration_ratio"] for row in outcome.result["elements"] if row["type"] == "steady"]
    assert np.median(held) == pytest.approx(7 / 6, abs=0.03)
    assert [text[:20] for text in outcome.warnings] == [
        "There are no ratios ",
        "part was not aligned",
    ]


def test_a_silent_model_is_refused():
    both = [performance(PitchTrack(0, 0.01, np.zeros(300)), "a"), performance(sung([0, 2]), "b")]
    both[0] = replace(both[0], audio=lambda: Audio(np.zeros(24_000), 8000))
    with pytest.raises(InputError, match="silent or too short"):
        study(both, kind="imitation", model="a")
