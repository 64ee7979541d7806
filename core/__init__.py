"""The science of Melograph: arrays and frozen dataclasses in and out.

Times are seconds from the first decoded sample. Pitch is in Hz at the edges and in semitones
inside (69 is 440 Hz). NaN means "no value".
"""

__version__ = "0.3.0"
