/** Shows what an edit does, until the server's version replaces it. */

const MAY_OVERLAP = ["detections", "exclusions", "labels"];

export const isNear = (a, b) => Math.abs(a - b) < 1e-5;

/** By its times. Among detections that share them, by its type too. */
export function indexOf(segments, { start, end, type }) {
  const isAt = (one) => isNear(one.start, start) && isNear(one.end, end);
  const exact = segments.findIndex((one) => isAt(one) && one.type === type);
  return exact < 0 ? segments.findIndex(isAt) : exact;
}

/**
 * @param {import("./session.js").Session} session
 * @param {import("./edits.js").Pending} entry
 */
export function preview(session, { kind, edit, target }) {
  if (edit.op === "retrack" || edit.op === "offset") return;
  const lane = session.lane(kind);
  if (kind === "pitch") {
    const semitones = session.track.semitones.slice();
    const [first, end] = session.frames(edit);
    for (let i = first; i < end; i++)
      semitones[i] += edit.op === "unvoice" ? Number.NaN : 12 * edit.octaves;
    session.track = { ...session.track, semitones };
  } else if (lane) {
    const index = target ? indexOf(lane.segments, target) : -1;
    if (target && index < 0) return;
    lane.segments = edited(lane.segments, index, edit, kind).sort(
      (a, b) => a.start - b.start || a.end - b.end,
    );
  }
}

/** The times must come out as the server's do, since the next edit names its segment by them. */
function edited(segments, index, { op, at, ...changes }, kind) {
  const [old, others] = [segments[index], segments.filter((_, i) => i !== index)];
  if (op === "delete") return others;
  if (op === "split") return [...others, { ...old, end: at }, { ...old, start: at }];
  if (op === "merge") {
    const next = others.slice(index).find((one) => kind !== "detections" || one.type === old.type);
    const merged = { ...old, end: Math.max(old.end, next?.end ?? 0) };
    return [...others.filter((one) => one !== next), merged];
  }
  const made = { ...old, ...changes };
  if (op === "relabel" || MAY_OVERLAP.includes(kind)) return [...others, made];
  const following = (one) => {
    if (one.end === old?.start && old.start < made.start)
      return { ...one, end: Math.min(made.start, old.end) };
    if (one.start === old?.end && old.end > made.end)
      return { ...one, start: Math.max(made.end, old.start) };
    return one;
  };
  const remains = (one) =>
    one.end <= made.start || one.start >= made.end
      ? [one]
      : [
          { ...one, end: made.start },
          { ...one, start: made.end },
        ].filter((part) => part.end > part.start);
  return [...others.map(following).flatMap(remains), made];
}
