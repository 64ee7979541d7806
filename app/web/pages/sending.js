/** Sends one recording of a plan. What the collection has already is not sent again. */

import { all, formData, post, respond } from "../api.js";

const PIECE = 4 << 20;

/** Gives the reasons for which any of its layers were refused. */
export async function send(collection, recording, files, existing) {
  const displaced = new Set();
  const fields = (layers) => ({
    ...Object.fromEntries(layers.map((layer) => [layer.kind, files.get(layer.path)])),
    reading: Object.fromEntries(layers.map((layer) => [layer.kind, layer.reading])),
    annotator: layers[0]?.annotator,
    // A folder must not hold up other people's corrections.
    // A batch also ignores a file that it has had before, even if a new spare has displaced it.
    batch:
      (files.size > 10 || recording.batches.length > 1) && !displaced.has(layers[0]?.annotator),
  });
  const [audio, batches] = [files.get(recording.audio), [...recording.batches]];
  let stored = audio
    ? await withAudio(existing, recording.name, audio)
    : (await all("/recordings", { collection: collection.id, sha256: recording.sha256 }))[0];
  const isKnown = Boolean(stored);
  if (!stored) {
    const about = { collection: collection.id, name: recording.name, metadata: recording.metadata };
    const create = (layers) =>
      post("/recordings", formData({ ...fields(layers), audio, ...about }));
    const first = batches.shift();
    stored = await create(first).catch((error) => {
      if (error.status !== 422) throw error;
      const essential = first.slice(0, audio ? 0 : 1);
      batches.unshift(...first.slice(essential.length).map((layer) => [layer]));
      return create(essential);
    });
  }
  /** @type {string[]} */
  const errors = [];
  for (const layers of batches.filter((one) => one.length)) {
    const sending = post(`/recordings/${stored.id}/layers`, formData(fields(layers)));
    const answer = await sending.catch((error) => errors.push(error.message));
    if (isKnown && answer.added) displaced.add(layers[0].annotator);
  }
  return errors;
}

/** A take that was edited and saved again often keeps its name and size, so the bytes decide. */
async function withAudio(recordings, name, file) {
  for (const one of recordings) {
    if (one.name !== name || one.audio?.bytes !== file.size) continue;
    const stored = await respond("GET", `v1/recordings/${one.id}/audio`);
    if (await areEqual(await stored.blob(), file)) return one;
  }
}

/** A browser offers hashes only over HTTPS, and only of what fits in its memory. */
async function areEqual(...blobs) {
  for (let at = 0; at < blobs[0].size; at += PIECE) {
    const pieces = blobs.map((blob) => blob.slice(at, at + PIECE).arrayBuffer());
    const [a, b] = (await Promise.all(pieces)).map((buffer) => new Uint8Array(buffer));
    for (let i = 0; i < a.length; i++) if (a[i] !== b[i]) return false;
  }
  return true;
}
