/** The form for each kind of study. */

import { field, input, select, tick } from "../dom.js";

export const list = (text) =>
  text
    .split(",")
    .map((word) => word.trim())
    .filter(Boolean);

const named = (recordings) => recordings.map((one) => [one.id, one.name]);

/** For each kind: its name, its controls, and the request that their values make. */
export const KINDS = {
  comparison: {
    name: "Compare styles",
    controls: (fields) => [
      field(
        "Group by",
        select(fields.length ? fields : [["", "Add metadata first"]], {
          name: "group_by",
          required: true,
        }),
      ),
      tick("Repeat on each annotator's layers", { name: "repeat" }),
    ],
    request: ({ group_by, repeat }) => ({ group_by, per_annotator: Boolean(repeat) }),
  },
  agreement: {
    name: "Annotator agreement",
    controls: () => [
      field(
        "Layer",
        select(["notes", "elements", "ornaments", "detections", "syllables"], { name: "layer" }),
      ),
    ],
    request: ({ layer }) => ({ layer }),
  },
  tones: {
    name: "Tone and melody",
    controls: (fields) => [
      field(
        "Tones",
        select(["auto", "mandarin", "beijing", "huguang", "cantonese", "chao"], {
          name: "tone_system",
        }),
      ),
      field("Factors", input("factors", { value: "pmi, smi" })),
      field(
        "Split contours by",
        select([["", "nothing"], "pmi", "smi", ...fields], { name: "split" }),
      ),
    ],
    request: ({ tone_system, factors, split }) => ({
      tone_system,
      factors: list(factors),
      split_by: split || null,
    }),
  },
  tone_pairs: { name: "Pairwise tone relations", controls: () => [], request: () => ({}) },
  trackers: {
    name: "Compare trackers",
    controls: () => [field("Trackers", input("trackers", { value: "auto, yin, melody" }))],
    request: ({ trackers }) => ({ trackers: list(trackers) }),
  },
  imitation: {
    name: "Imitation",
    controls: (_, recordings) => [
      field("Model", select(named(recordings), { name: "model" })),
      field(
        "Imitation",
        select([["", "every other recording"], ...named(recordings)], { name: "one" }),
      ),
    ],
    request: ({ model, one }) => ({ model, recordings: one ? [one] : [] }),
  },
  intonation: {
    name: "Intonation",
    controls: (_, recordings) => [
      field("Of", select([["", "every recording"], ...named(recordings)], { name: "one" })),
      field(
        "Relative to",
        select(["auto", "absolute", "tonic", "strongest"], { name: "relative_to" }),
      ),
      tick("Fold octaves", { name: "fold" }),
    ],
    request: ({ one, relative_to, fold }) => ({
      recordings: one ? [one] : [],
      relative_to,
      fold_octaves: Boolean(fold),
    }),
  },
  style_map: {
    name: "Style map",
    controls: (fields) => [
      field("Colour by", select([...fields, ["", "nothing"]], { name: "colour" })),
    ],
    request: ({ colour }) => ({ colour_by: colour || null }),
  },
};
