/** Draws the recording: the ruler, the waveform, the contour, the lanes and the cursor. */

import { clock } from "../dom.js";
import { drawContour } from "./contour.js";
import { GUTTER, Layout } from "./layout.js";
import { COLOURS } from "./scale.js";
import { drawTiles, Tiles } from "./tiles.js";

const STEPS = [
  0.0005, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 60, 120, 300, 600,
  1800,
];

export class Picture {
  /** @type {number[][] | null} */ fitted = null;
  #isAsked = false;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {import("./session.js").Session} session
   * @param {import("./player.js").Player} player
   */
  constructor(canvas, session, player) {
    this.canvas = canvas;
    this.session = session;
    this.player = player;
    this.context = /** @type {CanvasRenderingContext2D} */ (
      canvas.getContext("2d", { alpha: false })
    );
    this.tiles = session.recording.audio
      ? new Tiles(session.path, session.duration, () => this.ask())
      : null;
    new ResizeObserver(() => this.ask()).observe(canvas);
  }

  get layout() {
    return new Layout(this.session, this.canvas.clientWidth, this.canvas.clientHeight);
  }

  ask() {
    if (!this.#isAsked) requestAnimationFrame(() => this.#draw());
    this.#isAsked = true;
  }

  #draw() {
    this.#isAsked = false;
    const { canvas, context, session, layout } = this;
    if (!canvas.isConnected || layout.width <= GUTTER) return;
    const [width, height] = [layout.width, layout.height].map((size) =>
      Math.round(size * devicePixelRatio),
    );
    if (canvas.width !== width || canvas.height !== height)
      Object.assign(canvas, { width, height });
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    Object.assign(context, {
      font: "11px system-ui, sans-serif",
      textBaseline: "middle",
      fillStyle: "white",
    });
    context.fillRect(0, 0, layout.width, layout.height);
    const tiles = this.tiles?.cover(session.view, layout.width - GUTTER) ?? [];
    drawContour(context, layout, tiles, this.fitted);
    this.#names(layout);
    context.save();
    context.beginPath();
    context.rect(GUTTER, 0, layout.width, layout.overviewTop);
    context.clip();
    this.#ruler(layout);
    drawTiles(context, layout, tiles, "wave", layout.waveTop, layout.top);
    for (const [index, lane] of session.lanes.entries())
      this.#lane(layout, lane, layout.laneTop(index));
    this.#marks(layout);
    context.restore();
    this.#overview(layout);
    // For assistive tools, tests and benchmarks.
    Object.assign(canvas.dataset, {
      start: session.view.start,
      end: session.view.end,
      tiles: tiles.length,
    });
  }

  #box(layout, { start, end }, top, height, gap = 0) {
    const [left, right] = [Math.max(layout.x(start), 0), Math.min(layout.x(end), layout.width + 9)];
    this.context.fillRect(left, top, Math.max(right - left - gap, 1), height);
    return [left, right];
  }

  #ruler(layout) {
    const { context, session } = this;
    const step = STEPS.find((one) => one * layout.perSecond > 80) ?? 3600;
    Object.assign(context, { fillStyle: COLOURS.faint, textAlign: "left" });
    for (let n = Math.floor(session.view.start / step); n * step < session.view.end; n++) {
      context.fillRect(Math.round(layout.x(n * step)), 6, 1, 14);
      context.fillText(
        clock(n * step, Math.max(Math.ceil(-Math.log10(step)), 0)),
        layout.x(n * step) + 4,
        12,
      );
    }
  }

  #names(layout) {
    const { context } = this;
    context.textAlign = "right";
    for (const [index, lane] of this.session.lanes.entries()) {
      context.fillStyle = lane.isOther ? COLOURS.faint : COLOURS.ink;
      const isTheirs = lane.layer?.author && lane.layer.author !== this.session.me.name;
      const name = isTheirs ? `${lane.layer.author.slice(0, 8)}: ${lane.kind}` : lane.kind;
      context.fillText(
        name,
        GUTTER - 8,
        layout.laneTop(index) + layout.laneHeight / 2,
        GUTTER - 12,
      );
    }
  }

  #lane(layout, lane, top) {
    const { context, session } = this;
    const [{ view }, height] = [session, layout.laneHeight - 4];
    Object.assign(context, { fillStyle: "#f7f8fa", textAlign: "left" });
    this.#box(layout, view, top + 2, height);
    let reached = -Infinity;
    for (const segment of lane.segments) {
      if (segment.start > view.end) break;
      if (
        segment.end < view.start ||
        (layout.x(segment.end) < reached + 1 && layout.perSecond < 20)
      )
        continue;
      const colour =
        COLOURS[segment.type] ?? (lane.kind === "exclusions" ? COLOURS.faint : "#9fb3c8");
      context.fillStyle =
        colour +
        (lane.isOther ? "55" : segment.confidence < 0.6 && segment.confidence ? "66" : "b0");
      const [left, right] = this.#box(layout, segment, top + 2, height, 1);
      reached = right;
      const text = segment.label ?? segment.type;
      const room = right - Math.max(left, GUTTER) - 7;
      if (text && room > 8 && context.measureText(text).width < room) {
        context.fillStyle = segment.type === "steady" && !lane.isOther ? "white" : COLOURS.ink;
        context.fillText(text, Math.max(left, GUTTER) + 4, top + 2 + height / 2);
      }
    }
  }

  #marks(layout) {
    const { context, session } = this;
    const isVisible = (span) => span.end > session.view.start && span.start < session.view.end;
    context.fillStyle = "#7b879440";
    for (const span of session.lane("exclusions")?.segments.filter(isVisible) ?? [])
      this.#box(layout, span, layout.waveTop, layout.bottom - layout.waveTop);
    context.fillStyle = COLOURS.flag;
    for (const flag of session.flags.filter(isVisible)) this.#box(layout, flag, layout.top, 3);
    const { selection } = session;
    if (selection && isVisible(selection)) {
      context.fillStyle = "#0072b218";
      const [left, right] = this.#box(
        layout,
        selection,
        layout.waveTop,
        layout.bottom - layout.waveTop,
      );
      const index = selection.lane ? session.lanes.indexOf(selection.lane) : -1;
      Object.assign(context, { strokeStyle: COLOURS.ink, lineWidth: 1.5 });
      if (index >= 0)
        context.strokeRect(
          left,
          layout.laneTop(index) + 1.5,
          right - left - 1,
          layout.laneHeight - 3,
        );
    }
    context.fillStyle = COLOURS.ink;
    context.fillRect(Math.round(layout.x(this.player.time)), 0, 1, layout.overviewTop);
  }

  #overview(layout) {
    const { context, session } = this;
    const x = (time) => GUTTER + (time / session.duration) * (layout.width - GUTTER);
    context.fillStyle = COLOURS.grid;
    context.fillRect(GUTTER, layout.overviewTop + 4, layout.width, 8);
    context.fillStyle = "#9aa5b1";
    context.fillRect(
      x(session.view.start),
      layout.overviewTop + 4,
      Math.max(x(session.view.end) - x(session.view.start), 4),
      8,
    );
  }
}
