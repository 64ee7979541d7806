"""Tells vowels from other phonemes, in IPA, X-SAMPA, ARPAbet or plain letters."""

import re
import unicodedata
from itertools import compress

from core.layers import Segment, Segments

PAUSES = {"sil", "silence", "sp", "spn", "pau", "pause", "br", "breath", "ap", "cl", "vf", "noise"}
PAUSES |= {"rest", "silent", "unk", "unknown", "inhale", "cough"}
PLAIN = re.compile(r"[a-zü]+\d?|N")
"""As in pinyin and romaji."""
IPA_VOWELS = set("aeiouyæøœɐɑɒɔɘəɚɛɜɝɞɤɨɪɯɵɶʉʊʌʏɿʅ")
XSAMPA_VOWELS = set("AEIOUYMQV@{}&1236789")
ARPABET = re.compile(
    r"([AEIOU][AEHORWXY]R?)[012]?|[BDFGKLMNPRSTVWYZ]|CH|DH|DX|HH|JH|NG|SH|TH|ZH", re.I
)
ARPABET_VOWEL = re.compile(r"[AEIOU]", re.I)


def vowels_in(phonemes: Segments) -> list[Segment]:
    sounds = [one for one in phonemes if _label(one).strip("<>[]").lower() not in {"", *PAUSES}]
    labels = list(map(_label, sounds))
    # M, V and Y are vowels in X-SAMPA but consonants elsewhere, so the whole tier decides.
    known = [label for label in labels if ARPABET.fullmatch(label)]
    if len(labels) - len(known) <= sum(bool(ARPABET_VOWEL.match(one)) for one in known) / 2:
        is_vowel = [bool(ARPABET_VOWEL.match(label)) for label in labels]
    elif sum(not PLAIN.fullmatch(label) for label in labels) <= len(labels) / 8:
        is_vowel = list(map(_is_plain_vowel, ["", *labels], labels, [*labels[1:], ""]))
    else:
        is_vowel = list(map(_has_vowel, labels))
    return list(compress(sounds, is_vowel))


def _label(phoneme: Segment) -> str:
    return (phoneme.label or "").strip()


def _is_plain_vowel(before: str, label: str, after: str) -> bool:
    """Before a vowel, y is a glide. After some initials, pinyin's v is ü."""
    if re.search("[aeiouü]", label) or not PLAIN.fullmatch(label):
        return _has_vowel(label)
    if re.fullmatch(r"vn?\d?", label) and before in ("n", "l", "j", "q", "x", "y"):
        return len(label) > 1 or not re.match("[aeiou]", after)
    return label.startswith("y") and not re.match("[aeiouüv]", after)


def _has_vowel(label: str) -> bool:
    # What follows an underscore is an X-SAMPA diacritic, and M\\ is a consonant.
    letters = set(unicodedata.normalize("NFD", re.sub(r"_.|M\\", "", label)))
    return bool(letters & (IPA_VOWELS | XSAMPA_VOWELS))
