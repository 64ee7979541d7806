/** Spectrogram and waveform tiles. Each level of zoom has tiles of twice the length of the last. */

import { get, respond } from "../api.js";

const [COLUMNS, KEPT, AT_ONCE, WAVE_ROWS, FINEST] = [512, 150, 3, 80, -9];
const SETTLING_MS = 150;
const keyOf = (start, level) => `start=${start}&end=${start + 2 ** level}`;

export class Tiles {
  #ready = new Map();
  #loading = new Set();
  #level = Number.NaN;
  #settling = 0;

  constructor(path, duration, onload) {
    this.path = path;
    this.duration = duration;
    this.onload = onload;
  }

  /** What is at hand for a view, as spans of tiles that never overlap. The rest is asked for. */
  cover({ start, end }, pixels) {
    const level = Math.max(Math.round(Math.log2((1.3 * COLUMNS * (end - start)) / pixels)), FINEST);
    if (level !== this.#level && this.#ready.size) this.#settle();
    this.#level = level;
    const length = 2 ** level;
    const spans = [];
    for (let n = Math.floor(start / length); n * length < Math.min(end, this.duration); n++) {
      if (!this.#settling) this.#ask(n * length, level);
      spans.push(...this.#best(n * length, level, 2));
    }
    // One tile of the whole recording stands in for those that are not there yet.
    if (this.#ready.size) this.#ask(0, Math.ceil(Math.log2(this.duration)));
    return spans.filter((span) => span.end > start && span.start < end);
  }

  /** A zoom passes through levels whose tiles would arrive too late to be seen. */
  #settle() {
    clearTimeout(this.#settling);
    this.#settling = setTimeout(() => {
      this.#settling = 0;
      this.onload();
    }, SETTLING_MS);
  }

  /** The tile itself, or else part of a coarser one, or else whichever finer ones there are. */
  #best(start, level, depth) {
    for (let coarser = level; coarser < level + 8; coarser++) {
      const first = Math.floor(start / 2 ** coarser) * 2 ** coarser;
      const tile = this.#ready.get(keyOf(first, coarser));
      if (tile) return [{ start, end: start + 2 ** level, tile }];
    }
    const halves = depth ? [start, start + 2 ** (level - 1)] : [];
    return halves.flatMap((half) => this.#best(half, level - 1, depth - 1));
  }

  async #ask(start, level) {
    const key = keyOf(start, level);
    if (this.#ready.has(key) || this.#loading.has(key) || this.#loading.size >= AT_ONCE) return;
    this.#loading.add(key);
    try {
      const [wave, spectrogram] = await Promise.all([
        get(`${this.path}/waveform?${key}`).then(wavePicture),
        respond("GET", `v1${this.path}/spectrogram.png?${key}`)
          .then((response) => response.blob())
          .then(createImageBitmap)
          .then(faded),
      ]);
      this.#ready.set(key, { start, end: start + 2 ** level, wave, spectrogram });
      if (this.#ready.size > KEPT) this.#ready.delete(this.#ready.keys().next().value);
    } catch {
      // The contour is still there. Ask again later.
      await new Promise((resume) => setTimeout(resume, 5000));
    }
    this.#loading.delete(key);
    this.onload();
  }
}

/** Draw the `wave` or the `spectrogram` of each span between two heights. */
export function drawTiles(context, layout, spans, picture, top, bottom) {
  for (const { start, end, tile } of spans) {
    const [left, right] = [start, end].map((time) => Math.round(layout.x(time)));
    const perSecond = COLUMNS / (tile.end - tile.start);
    const source = [(start - tile.start) * perSecond, 0, (end - start) * perSecond];
    const image = tile[picture];
    context.drawImage(image, ...source, image.height, left, top, right - left, bottom - top);
  }
}

/** Painted once and opaque, because blending it in every frame is slow without a graphics card. */
function painted(rows, paint) {
  const canvas = new OffscreenCanvas(COLUMNS, rows);
  const context = /** @type {OffscreenCanvasRenderingContext2D} */ (
    canvas.getContext("2d", { alpha: false })
  );
  context.fillStyle = "white";
  context.fillRect(0, 0, COLUMNS, rows);
  paint(context);
  return canvas.transferToImageBitmap();
}

const faded = (image) =>
  painted(image.height, (context) => {
    context.globalAlpha = 0.35;
    context.drawImage(image, 0, 0);
  });

const wavePicture = ({ low, high }) =>
  painted(WAVE_ROWS, (context) => {
    const row = (value) => (WAVE_ROWS / 2) * (1 - 0.9 * Math.min(Math.max(value, -1), 1));
    context.fillStyle = "#9aa5b1";
    for (let i = 0; i < COLUMNS; i++)
      context.fillRect(i, row(high[i]) - 1, 1, row(low[i]) - row(high[i]) + 2);
  });
