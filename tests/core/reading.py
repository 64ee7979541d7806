"""Short ways to write and read annotation files."""

from core.formats import ReadOptions, read_layer
from core.formats.writers import WRITERS
from core.formats.writing import Annotated
from core.layers import Segment
from core.synthesis import example

PITCH = example().track()


RECORDING = Annotated(
    "aria",
    5.3,
    PITCH,
    {
        "notes": [Segment(0.25, 1, hz=261.6), Segment(1, 2.5, label="啊", hz=333.3)],
        "syllables": [Segment(0.25, 1, label='m"a', attributes={"tone": "2"})],
        "detections": [Segment(1, 2.5, "vibrato"), Segment(0.9, 1.2, "portamento")][::-1],
    },
)


def written(name, recording=RECORDING, kind="notes"):
    return WRITERS[name].write(recording, kind)


def read(text, kind, **options):
    data = text.encode() if isinstance(text, str) else text
    return read_layer(data, kind, name="f.csv", options=ReadOptions(**options)).content


def spans(segments):
    return [(s.start, s.end, s.type or s.label or s.hz) for s in segments]
