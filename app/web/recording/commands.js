/** Everything that can be done, once: for the keyboard, the buttons and the list of keys. */

import { say } from "../dom.js";
import { doubts } from "./doubts.js";
import { toHz } from "./scale.js";

export const TYPES = {
  elements: ["steady", "modulating", "transitory"],
  ornaments: ["glissando", "portamento", "mordent", "slide"],
  detections: ["vibrato", "portamento", "stable"],
};

/**
 * `on` says what must be selected: a `stretch` of any kind, a `gap` in a lane, or a `segment`.
 * @typedef {{key: string, name: string, on?: string, isOffered?: boolean, run: () => any}} Command
 * @param {import("./session.js").Session} session
 * @param {import("./edits.js").Edits} edits
 * @param {import("./player.js").Player} player
 * @returns {Command[]}
 */
export function commandsFor(session, edits, player) {
  const { view, selection } = session;
  const { start = 0, end = 0, kind = "", segment, lane } = selection ?? {};
  const types = TYPES[kind] ?? [];
  const edit = (change, after = {}) => {
    session.selection = after && { start, end, kind, lane, segment, ...after };
    edits.make(kind, change, segment);
  };
  const pitch = (change) => {
    // The segment may move with its pitch, and a second shift must still take the same frames.
    session.selection = selection && { ...selection, isFixed: true };
    edits.make("pitch", { start, end, ...change });
  };
  const pan = (share) =>
    session.show(
      view.start + share * (view.end - view.start),
      view.end + share * (view.end - view.start),
    );
  const cursor = () => Number(player.time.toFixed(6));
  const add = (type) =>
    edit({ op: "add", start, end, ...(type && { type }) }, { segment: { start, end } });

  function go(to, why) {
    if (to.segment) session.selectSegment(to.lane, to.segment);
    else session.select({ start: to.start, end: to.end });
    session.reveal(to);
    player.seek(to.start);
    if (why) say(why, 3);
  }

  function step(direction) {
    const own = lane ?? session.lane("notes");
    const from = selection ? start : player.time - direction * 1e-3;
    const next =
      direction > 0
        ? own?.segments.find((one) => one.start > from)
        : own?.segments.findLast((one) => one.start < from);
    if (next) go({ ...next, lane: own, segment: next });
  }

  function changeLane(direction) {
    const filled = session.lanes.filter((one) => one.segments.length);
    const next = filled.at(((lane ? filled.indexOf(lane) : -1) + direction) % filled.length);
    const near =
      next?.segments.find((one) => one.end > (selection ? (start + end) / 2 : player.time)) ??
      next?.segments.at(-1);
    if (near) go({ ...near, lane: next, segment: near });
  }

  function nextDoubt() {
    const found = doubts(session);
    const next =
      found.find((one) => one.start > (selection ? start : player.time - 1e-3)) ?? found[0];
    if (next) go(next, next.why);
    else say("There is no doubtful place.", 3);
  }

  function label() {
    const text = prompt("Label", segment?.label ?? "");
    if (text !== null) edit({ op: "relabel", label: text });
  }

  function retrack() {
    const [low, high] = [Math.max(toHz(view.low), 40), Math.min(toHz(view.high), 2200)].map(
      Math.round,
    );
    const range = prompt("Track again between these pitches, in Hz", `${low} to ${high}`)?.match(
      /[\d.]+/g,
    );
    if (range) pitch({ op: "retrack", min_hz: Number(range[0]), max_hz: Number(range[1]) });
  }

  const commands = [
    {
      key: "Space",
      name: "Play or pause",
      run: () => (player.isPlaying ? player.pause() : player.play()),
    },
    { key: "n", name: "Next doubtful place", run: nextDoubt },
    { key: "ArrowRight", name: "Next segment", run: () => step(1) },
    { key: "ArrowLeft", name: "Previous segment", run: () => step(-1) },
    { key: "ArrowDown", name: "Lane below", run: () => changeLane(1) },
    { key: "ArrowUp", name: "Lane above", run: () => changeLane(-1) },
    { key: "Shift+ArrowRight", name: "Pan right", run: () => pan(0.3) },
    { key: "Shift+ArrowLeft", name: "Pan left", run: () => pan(-0.3) },
    {
      key: ".",
      name: "Cursor forwards",
      run: () => player.seek(player.time + (view.end - view.start) / 400),
    },
    {
      key: ",",
      name: "Cursor back",
      run: () => player.seek(player.time - (view.end - view.start) / 400),
    },
    {
      key: "+",
      name: "Zoom in",
      run: () =>
        session.zoom(
          0.5,
          player.time > view.start && player.time < view.end ? player.time : undefined,
        ),
    },
    { key: "-", name: "Zoom out", run: () => session.zoom(2) },
    {
      key: "f",
      name: "Fit the selection, or everything",
      run: () => {
        session.show(
          selection ? start - (end - start) / 4 : 0,
          selection ? end + (end - start) / 4 : session.duration,
        );
        session.fitPitch();
      },
    },
    {
      key: "/",
      name: "Find similar",
      on: "passage",
      run: () =>
        location.assign(
          `#/collections/${session.collection.id}/search?recording=${session.recording.id}&start=${start}&end=${end}`,
        ),
    },
    { key: "Escape", name: "Select nothing", run: () => session.select(null) },
    { key: "Ctrl+z", name: "Undo", run: () => edits.travel(false) },
    { key: "Ctrl+Shift+z", name: "Redo", run: () => edits.travel(true) },
    ...types.map((type, index) => ({
      key: String(index + 1),
      name: segment ? type : `Add ${type}`,
      on: segment ? "segment" : "gap",
      run: () => (segment ? edit({ op: "relabel", type }) : add(type)),
    })),
    ...(types.length
      ? []
      : [
          { key: "a", name: `Add${kind && ` to ${kind}`}`, on: "gap", run: () => add() },
          { key: "Enter", name: "Label", on: "segment", run: label },
        ]),
    {
      key: "s",
      name: "Split at cursor",
      on: "segment",
      run: () => edit({ op: "split", at: cursor() }, { end: cursor() }),
    },
    { key: "m", name: "Merge with next", on: "segment", run: () => edit({ op: "merge" }) },
    {
      key: "[",
      name: "Start at cursor",
      on: "segment",
      run: () => edit({ op: "move", start: cursor() }, { start: cursor() }),
    },
    {
      key: "]",
      name: "End at cursor",
      on: "segment",
      run: () => edit({ op: "move", end: cursor() }, { end: cursor() }),
    },
    {
      key: "Delete",
      name: "Delete",
      on: "segment",
      run: () => edit({ op: "delete" }, { segment: undefined }),
    },
    {
      key: "Shift+ArrowUp",
      name: "Octave up",
      on: "stretch",
      run: () => pitch({ op: "shift_octave", octaves: 1 }),
    },
    {
      key: "Shift+ArrowDown",
      name: "Octave down",
      on: "stretch",
      run: () => pitch({ op: "shift_octave", octaves: -1 }),
    },
    { key: "u", name: "Unvoice", on: "stretch", run: () => pitch({ op: "unvoice" }) },
    ...(session.recording.audio
      ? [{ key: "r", name: "Track again", on: "stretch", run: retrack }]
      : []),
    {
      key: "x",
      name: "Exclude",
      on: "stretch",
      run: () => edits.make("exclusions", { op: "add", start, end }),
    },
  ];
  const has = { stretch: selection, gap: lane && !segment, segment: segment && !lane?.isOther };
  return commands.map((/** @type {Command} */ command) => ({
    ...command,
    isOffered:
      !command.on ||
      Boolean(command.on === "passage" ? selection : session.canEdit && has[command.on]),
  }));
}

/** @param {KeyboardEvent} event */
export function keyOf({ key, ctrlKey, metaKey, shiftKey }) {
  const name =
    { " ": "Space", Backspace: "Delete", "=": "+" }[key] ??
    (key.length === 1 ? key.toLowerCase() : key);
  return `${ctrlKey || metaKey ? "Ctrl+" : ""}${shiftKey && /^[a-z]/i.test(name) ? "Shift+" : ""}${name}`;
}
