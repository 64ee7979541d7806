"""Files as users bring them, made from synthesised singing."""

import io
from functools import cache

import av
import numpy as np
import openpyxl

from benchmarks.datasets import wav
from core.synthesis import example

SYLLABLES = "start,end,label,tone\n0.25,1.03,ma,2\n1.03,2.5,妈,1\n2.8,5.05,=1+1,4\n".encode()


@cache
def example_wav():
    return wav(example().sing())


def encoded(audio, container, codec, options=None, lost=()):
    """`lost` are the numbers of packets to leave out."""
    buffer = io.BytesIO()
    with av.open(buffer, "w", format=container, options=options) as file:
        stream = file.add_stream(codec, rate=audio.rate, layout="mono")
        frame = av.AudioFrame.from_ndarray(audio.samples[None], format="flt", layout="mono")
        frame.sample_rate, frame.pts = audio.rate, 0
        packets = [*stream.encode(frame), *stream.encode(None)]
        file.mux([packet for number, packet in enumerate(packets) if number not in lost])
    return buffer.getvalue()


def silent_film():
    buffer = io.BytesIO()
    with av.open(buffer, "w", format="mp4") as file:
        stream = file.add_stream("mpeg4", rate=10, width=32, height=32)
        picture = av.VideoFrame.from_ndarray(np.zeros((32, 32, 3), np.uint8), format="rgb24")
        file.mux(stream.encode(picture))
        file.mux(stream.encode(None))
    return buffer.getvalue()


def tony_pitch(track):
    rows = zip(track.time, np.nan_to_num(track.hz), strict=True)
    return "".join(f"{time:.9f},{hz:.3f}\n" for time, hz in rows).encode()


def segments_csv(segments):
    rows = (f"{s.start},{s.end},{s.type or s.label or ''}\n" for s in segments)
    return ("start,end,label\n" + "".join(rows)).encode()


def textgrid(tiers, *, long=True):
    """`tiers` maps names to lists of (start, end, label)."""

    def field(name, value):
        text = '"' + value.replace('"', '""') + '"' if isinstance(value, str) else repr(value)
        return f"    {name} = {text} " if long else text

    end = max(interval[1] for tier in tiers.values() for interval in tier)
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', ""]
    lines += [field("xmin", 0), field("xmax", end), "tiers? <exists>" if long else "<exists>"]
    lines.append(field("size", len(tiers)))
    for number, (name, intervals) in enumerate(tiers.items(), 1):
        lines += [f"item [{number}]:"] * long
        lines += [field("class", "IntervalTier"), field("name", name)]
        lines += [field("xmin", 0), field("xmax", end), field("intervals: size", len(intervals))]
        for index, interval in enumerate(intervals, 1):
            lines += [f"intervals [{index}]:"] * long
            lines += map(field, ("xmin", "xmax", "text"), interval)
    return "\n".join(lines) + "\n"


def xlsx(sheets):
    """`sheets` maps names to rows."""
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(buffer)
    return buffer.getvalue()
