/** The selection: what can be done to it, and what was measured. */

import { all, isUnfinished } from "../api.js";
import { button, clock, fill, h, notice, quiet, row, table } from "../dom.js";
import { fittedCurve } from "./contour.js";

const MEASURED = ["elements", "notes", "ornaments", "detections", "syllables"];
const UNITS = {
  _semitones_per_second: "st/s",
  _semitones_squared: "st²",
  _per_second: "/s",
  _semitones: "st",
  _seconds: "s",
  _hz: "Hz",
};
const round = (value) => (value === null ? "–" : String(Number(value.toPrecision(3))));

function featureRows(features, scale) {
  const isShown = ([name, value]) =>
    value !== null &&
    value !== false &&
    !["contour_semitones", "null_reason"].includes(name) &&
    (typeof value !== "object" || Array.isArray(value));
  return Object.entries(features)
    .filter(isShown)
    .map(([name, value]) => {
      const suffix = Object.keys(UNITS).find((ending) => name.endsWith(ending)) ?? "";
      const title = quiet(name.slice(0, name.length - suffix.length).replaceAll("_", " "));
      if (/^(median|low|high|fit_from|fit_to)_semitones$/.test(name))
        return [title, scale.name(value)];
      const text = Array.isArray(value)
        ? value.map(round).join("  ")
        : typeof value === "number"
          ? round(value)
          : value === true
            ? "yes"
            : value;
      return [title, `${text} ${UNITS[suffix] ?? ""}`];
    });
}

export class Inspector {
  node = h("section");
  #features = h("div");
  #shown = "";

  /**
   * @param {import("./canvas.js").Picture} picture
   * @param {import("./edits.js").Edits} edits
   */
  constructor(picture, edits) {
    this.picture = picture;
    this.edits = edits;
  }

  /** @param {import("./commands.js").Command[]} commands */
  update(commands) {
    const { selection, desk, scale } = this.picture.session;
    const buttons = (...needs) =>
      row(
        commands
          .filter((one) => one.isOffered && needs.includes(one.on))
          .map((one) => button(one.name, one.run, { title: `Key: ${one.key}` })),
      );
    this.#measure().catch((error) => fill(this.#features, notice(error.message)));
    if (!selection) {
      const summary = desk.analysis && table(null, featureRows(desk.analysis.summary, scale));
      fill(
        this.node,
        h("h2", {}, "Summary"),
        summary,
        desk.analysis?.notices.map((text) => notice(text)),
        h(
          "p",
          { className: "quiet" },
          "Click a segment for its features, or drag across the contour to correct its pitch.",
        ),
      );
      return;
    }
    const { segment, kind, lane } = selection;
    const title = segment
      ? [kind?.slice(0, -1), segment.type, segment.label].filter(Boolean).join(" · ")
      : "Selection";
    const about = [
      `${clock(selection.start, 3)} to ${clock(selection.end, 3)}`,
      segment && (lane?.layer?.author ? `by ${lane.layer.author}` : "automatic"),
      segment?.confidence && `${Math.round(100 * segment.confidence)}% sure`,
    ];
    const attributes = Object.entries(segment?.attributes ?? {}).map(([name, value]) => [
      quiet(name),
      value,
    ]);
    fill(
      this.node,
      h("h2", {}, title),
      quiet(about.filter(Boolean).join(", ")),
      buttons("segment", "gap"),
      buttons("stretch", "passage"),
      table(null, attributes),
      this.#features,
    );
  }

  async #measure() {
    const { picture } = this;
    const { selection, desk, path, scale } = picture.session;
    const { segment, kind = "", lane } = selection ?? {};
    const isStale =
      this.edits.pending.length > 0 ||
      isUnfinished(desk.job) ||
      lane?.layer?.id !== desk.analysis?.provenance.layers[kind]?.id;
    const key = [
      desk.analysis?.id,
      kind,
      segment?.start,
      segment?.end,
      segment?.type,
      isStale,
      scale.unit,
      scale.tonic,
    ].join();
    if (key === this.#shown) return;
    this.#shown = key;
    picture.fitted = null;
    fill(this.#features);
    if (!segment || !MEASURED.includes(kind) || lane?.isOther) return;
    if (isStale) return void fill(this.#features, quiet("Measuring…"));
    const found = await all(`${path}/${kind}`, {
      analysis: desk.analysis.id,
      start: segment.start,
      end: segment.end,
    });
    const measured = found.find((one) => one.index === segment.index);
    if (key !== this.#shown) return;
    if (!measured)
      return void fill(
        this.#features,
        quiet("It lies in an excluded passage, and counts in nothing."),
      );
    fill(
      this.#features,
      table(null, featureRows(measured.features, scale)),
      measured.features.null_reason && notice(measured.features.null_reason),
    );
    picture.fitted = fittedCurve(measured);
    picture.ask();
  }
}
