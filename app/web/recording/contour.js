/** The main panel: the spectrogram, the notes, and the contour in the colours of its elements. */

import { GUTTER } from "./layout.js";
import { COLOURS, toSemitones } from "./scale.js";
import { drawTiles } from "./tiles.js";

const TYPES = ["faint", "steady", "modulating", "transitory"];
const SPECTROGRAM = { high: 108, low: 24 };
/** @type {{track?: object, elements?: object, types: Uint8Array}} */
let coloured = { types: new Uint8Array() };

/**
 * @param {CanvasRenderingContext2D} context
 * @param {import("./layout.js").Layout} layout
 */
export function drawContour(context, layout, tiles, fitted) {
  const { session, top, bottom, width } = layout;
  const { view, scale } = session;
  const ticks = scale.ticks(view.low, view.high, (24 * (view.high - view.low)) / (bottom - top));
  context.fillStyle = COLOURS.faint;
  context.textAlign = "right";
  for (const pitch of ticks)
    if (layout.y(pitch) < bottom - 5)
      context.fillText(scale.name(pitch), GUTTER - 8, layout.y(pitch));
  context.save();
  context.beginPath();
  context.rect(GUTTER, top, width - GUTTER, bottom - top);
  context.clip();
  const [highest, lowest] = [layout.y(SPECTROGRAM.high), layout.y(SPECTROGRAM.low)];
  drawTiles(context, layout, tiles, "spectrogram", highest, lowest);
  context.fillStyle = "#1f293314";
  for (const pitch of ticks) context.fillRect(GUTTER, Math.round(layout.y(pitch)), width, 1);
  context.fillStyle = "#0072b222";
  for (const note of layout.perSecond > 10 ? (session.lane("notes")?.segments ?? []) : []) {
    if (note.end < view.start || note.start > view.end) continue;
    context.fillRect(
      layout.x(note.start),
      layout.y(note.hz ? toSemitones(note.hz) : medianPitch(session, note)) - 6,
      (note.end - note.start) * layout.perSecond - 1,
      12,
    );
  }
  for (const { track } of session.otherTracks) drawTrack(context, layout, track, null, 1);
  drawTrack(context, layout, session.track, typesOf(session), 2);
  if (fitted) {
    context.setLineDash([4, 3]);
    context.strokeStyle = COLOURS.ink;
    context.lineWidth = 1.3;
    context.beginPath();
    for (const [time, pitch] of fitted) context.lineTo(layout.x(time), layout.y(pitch));
    context.stroke();
  }
  context.restore();
}

/** Each frame's index in TYPES, worked out again only when the track or the elements change. */
function typesOf(session) {
  const [{ track }, elements] = [session, session.lane("elements")?.segments];
  if (coloured.track !== track || coloured.elements !== elements) {
    coloured = { track, elements, types: new Uint8Array(track.semitones.length) };
    for (const element of elements ?? [])
      coloured.types.fill(TYPES.indexOf(element.type), ...session.frames(element));
  }
  return coloured.types;
}

function drawTrack(context, layout, track, types, lineWidth) {
  const { semitones, start, hop } = track;
  const [first, end] = layout.session.frames(layout.session.view, track);
  const perPixel = 1 / (hop * layout.perSecond);
  if (perPixel > 4) {
    // A bar for each column, from its lowest pitch to its highest.
    for (let x = Math.floor(layout.x(start + first * hop)), i = first; i < end; x++) {
      let [low, high, type] = [Infinity, -Infinity, 0];
      for (const stop = Math.min((layout.time(x + 1) - start) / hop, end); i < stop; i++) {
        if (semitones[i] < low) low = semitones[i];
        if (semitones[i] > high) high = semitones[i];
        if (types?.[i]) type = types[i];
      }
      if (low > high) continue;
      context.fillStyle = COLOURS[perPixel > 60 && types ? "steady" : TYPES[type]];
      context.fillRect(
        x,
        layout.y(high) - lineWidth / 2,
        1,
        layout.y(low) - layout.y(high) + lineWidth,
      );
    }
    return;
  }
  const paths = TYPES.map(() => new Path2D());
  let drawn = -1;
  for (let i = Math.max(first - 1, 0); i < Math.min(end + 1, semitones.length); i++) {
    const [x, y, type] = [layout.x(start + i * hop), layout.y(semitones[i]), types ? types[i] : 0];
    if (Number.isNaN(y)) {
      drawn = -1;
      continue;
    }
    if (drawn >= 0) paths[drawn].lineTo(x, y);
    if (type !== drawn) paths[type].moveTo(x, y);
    if (perPixel < 0.12) {
      context.fillStyle = COLOURS[TYPES[type]];
      context.fillRect(x - 2, y - 2, 4, 4);
    }
    drawn = type;
  }
  context.lineWidth = lineWidth;
  context.lineJoin = "bevel";
  for (const [type, path] of paths.entries()) {
    context.strokeStyle = COLOURS[TYPES[type]];
    context.stroke(path);
  }
}

/** The curve that a segment's features describe, as pairs of time and pitch. */
export function fittedCurve({ start, end, features: f }) {
  const curve = (from, to, pitch) =>
    Array.from({ length: 100 }, (_, i) => [from + ((to - from) * i) / 99, pitch(i / 99, i)]);
  const cosines = (share) =>
    f.dct.reduce(
      (sum, c, k) =>
        sum +
        (c ?? 0) * Math.sqrt(k ? 0.02 : 0.01) * Math.cos((Math.PI * k * (99 * share + 0.5)) / 100),
      0,
    );
  if (f.growth_per_second) {
    return curve(start - 0.05, end + 0.05, (share) => {
      const time = share * (end - start + 0.1) - 0.05 - f.fit_middle_seconds;
      return (
        f.fit_from_semitones +
        (f.fit_to_semitones - f.fit_from_semitones) /
          (1 + f.fit_skew * Math.exp(-f.growth_per_second * time)) ** (1 / f.fit_skew)
      );
    });
  }
  if (f.median_semitones == null) return null;
  if (f.dct)
    return curve(
      f.span_start_seconds ?? start,
      f.span_end_seconds ?? end,
      (share) => f.median_semitones + cosines(share),
    );
  const slope = f.carrier_slope_semitones_per_second ?? f.slope_semitones_per_second ?? 0;
  const line = curve(
    start,
    end,
    (share) => f.median_semitones + slope * (end - start) * (share - 0.5),
  );
  if (!f.extent_semitones) return "range_semitones" in f ? null : line;
  const edge = (sign) => line.map(([time, pitch]) => [time, pitch + sign * f.extent_semitones]);
  return [...edge(1), ...edge(-1).reverse(), edge(1)[0]];
}

/** NaN where there is no pitch, and then nothing is drawn. */
function medianPitch(session, span) {
  const frames = session.track.semitones.subarray(...session.frames(span));
  const voiced = frames.filter((pitch) => pitch > 0).sort();
  return voiced[voiced.length >> 1] ?? Number.NaN;
}
