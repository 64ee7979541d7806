/** One recording as its viewer sees it: the layers, their analysis, the selection and the view. */

import { all, finished, get, isUnfinished, post, respond } from "../api.js";
import { Scale, toSemitones } from "./scale.js";

/**
 * @typedef {{start: number, end: number}} Span
 * @typedef {Span & Record<string, any>} Segment
 * @typedef {{start: number, hop: number, semitones: Float32Array}} Track
 * @typedef {{kind: string, layer: any, segments: Segment[], isOther?: boolean}} Lane
 */

const ALWAYS = ["elements", "notes", "ornaments", "syllables", "exclusions"];
const KINDS = [
  ...ALWAYS.slice(0, 3),
  "detections",
  "syllables",
  "phonemes",
  "phrases",
  "labels",
  "exclusions",
];
const SHORTEST_VIEW = 0.004;

export class Session extends EventTarget {
  /** @type {any} */ desk = { layers: {} };
  /** @type {Track} */ track = { start: 0, hop: 1, semitones: new Float32Array() };
  /** @type {{layer: any, track: Track}[]} */ otherTracks = [];
  /** @type {Lane[]} */ lanes = [];
  /** @type {Segment[]} */ flags = [];
  /** @type {any[]} */ layers = [];
  /** A stretch of time, with its lane and segment if it is one. @type {(Span & {kind?: string, lane?: Lane, segment?: Segment, isFixed?: boolean}) | null} */
  selection = null;
  scale = new Scale();
  view = { start: 0, end: 1, low: 48, high: 72 };
  hidden = new Set(["detections"]);
  #contents = new Map();
  #turn = 0;
  #awaited = "";

  /** With the id of an analysis, it shows that one and cannot be edited. */
  constructor(recording, collection, me, pinned) {
    super();
    this.recording = recording;
    this.collection = collection;
    this.me = me;
    this.pinned = pinned;
    this.path = `/recordings/${recording.id}`;
    this.canEdit = collection.role !== "viewer" && !pinned;
    this.duration = Math.max(recording.duration_seconds, 0.1);
  }

  /** `draw` asks only for the canvas, and `change` for everything. */
  tell(what = "change") {
    this.dispatchEvent(new Event(what));
  }

  /** The version in use: a person's, or else the one that the analysis made. */
  layer(kind) {
    const made = this.desk.analysis?.provenance.layers[kind];
    return this.desk.layers[kind] ?? (made?.algorithm ? made : null);
  }

  lane(kind) {
    return this.lanes.find((lane) => lane.kind === kind && !lane.isOther);
  }

  /** A version never changes, so it is fetched once. */
  content(layer) {
    if (!this.#contents.has(layer.id)) {
      const path = `${this.path}/layers/${layer.id}`;
      const loading =
        layer.kind === "pitch" ? loadTrack(path) : get(path).then((full) => full.segments);
      this.#contents.set(layer.id, loading);
      loading.catch(() => this.#contents.delete(layer.id));
      if (this.#contents.size > 40) this.#contents.delete(this.#contents.keys().next().value);
    }
    return this.#contents.get(layer.id);
  }

  async refresh() {
    const turn = ++this.#turn;
    const [desk, layers] = await Promise.all([
      get(
        `${this.path}/desk${this.pinned ? `?${new URLSearchParams({ analysis: this.pinned })}` : ""}`,
      ),
      all(`${this.path}/layers`),
    ]);
    if (turn !== this.#turn) return;
    const isNew = desk.analysis && desk.analysis.id !== this.desk.analysis?.id;
    Object.assign(this, { desk, layers });
    if (!desk.analysis && !desk.job && this.canEdit) {
      // In a blind collection, an annotator begins with an analysis of their own.
      desk.job = (await post(`${this.path}/analyses`)).job;
    }
    const flags = isNew && all(`${this.path}/flags`, { analysis: desk.analysis.id });
    const shown = await this.#load();
    this.flags = (await flags) || this.flags;
    if (turn !== this.#turn) return;
    Object.assign(this, shown);
    this.tell("loaded");
    if (isUnfinished(desk.job) && this.#awaited !== desk.job.id) this.#follow(desk.job);
  }

  async #follow(job) {
    this.#awaited = job.id;
    const show = (now) => {
      if (this.desk.job?.id === now.id) this.desk.job = now;
      this.tell("status");
    };
    await finished(job, show).catch(() => {});
    this.#awaited = "";
    await this.refresh().catch(() => this.tell("offline"));
  }

  async #load() {
    const lane = async (kind, layer, isOther) => ({
      kind,
      layer,
      isOther,
      segments: layer ? await this.content(layer) : [],
    });
    const own = KINDS.filter(
      (kind) => (this.layer(kind) || ALWAYS.includes(kind)) && !this.hidden.has(kind),
    );
    const others = this.others().filter((layer) => !this.hidden.has(layer.id));
    const pitch = this.layer("pitch");
    const [track, lanes, otherTracks] = await Promise.all([
      pitch ? this.content(pitch) : this.track,
      Promise.all(
        KINDS.flatMap((kind) => [
          ...(own.includes(kind) ? [lane(kind, this.layer(kind), false)] : []),
          ...others.filter((layer) => layer.kind === kind).map((layer) => lane(kind, layer, true)),
        ]),
      ),
      Promise.all(
        others
          .filter((layer) => layer.kind === "pitch")
          .map(async (layer) => ({ layer, track: await this.content(layer) })),
      ),
    ]);
    return { track, lanes, otherTracks };
  }

  /** The newest layer of each kind by each other person. */
  others() {
    const newest = new Map(
      this.layers
        .filter((layer) => layer.author && layer.author !== this.me.name)
        .map((layer) => [`${layer.kind} ${layer.author}`, layer]),
    );
    return [...newest.values()].filter((layer) => layer.id !== this.layer(layer.kind)?.id);
  }

  select(selection) {
    this.selection = selection;
    this.tell();
  }

  selectSegment(lane, segment) {
    this.select({ start: segment.start, end: segment.end, kind: lane.kind, lane, segment });
  }

  show(start, end) {
    const length = Math.min(Math.max(end - start, SHORTEST_VIEW), this.duration);
    const first = Math.min(Math.max((start + end - length) / 2, 0), this.duration - length);
    Object.assign(this.view, { start: first, end: first + length });
    this.tell("draw");
  }

  zoom(factor, around = (this.view.start + this.view.end) / 2) {
    const { start, end } = this.view;
    const bounded = Math.max(factor, SHORTEST_VIEW / (end - start));
    this.show(around + (start - around) * bounded, around + (end - around) * bounded);
  }

  /** Bring a span into view, with some context. */
  reveal({ start, end }) {
    const { view } = this;
    const length = view.end - view.start;
    if (start >= view.start && end <= view.end && length < 60 * (end - start) + 20) return;
    const reach = Math.max(Math.min(length, 8), 1.5 * (end - start)) / 2;
    this.show((start + end) / 2 - reach, (start + end) / 2 + reach);
  }

  frames({ start, end }, track = this.track) {
    const index = (time) =>
      Math.min(
        Math.max(Math.ceil((time - track.start) / track.hop - 1e-6), 0),
        track.semitones.length,
      );
    return [index(start), index(end)];
  }

  /** Fit the vertical axis to the pitch of a span, but not to its stray frames. */
  fitPitch(span = this.view) {
    const [first, end] = this.frames(span);
    const stride = Math.ceil((end - first) / 20000);
    const voiced = this.track.semitones
      .subarray(first, end)
      .filter((pitch, i) => pitch > 0 && i % stride === 0)
      .sort();
    if (!voiced.length) return;
    const [low, high] = [0.003, 0.997].map(
      (share) => voiced[Math.round(share * (voiced.length - 1))],
    );
    const margin = Math.max(2, 4 - (high - low) / 2);
    Object.assign(this.view, { low: low - margin, high: high + margin });
    this.tell("draw");
  }
}

/** @returns {Promise<Track>} */
async function loadTrack(path) {
  const response = await respond("GET", `v1${path}/pitch.f32`);
  const [start, hop] = ["X-Start", "X-Hop"].map((name) => Number(response.headers.get(name)));
  return { start, hop, semitones: new Float32Array(await response.arrayBuffer()).map(toSemitones) };
}
