/** Search by voice: from the microphone, a file, or a passage of a recording. */

import { finished, formData, post } from "../api.js";
import {
  button,
  clock,
  counted,
  empty,
  failure,
  fileButton,
  fill,
  h,
  link,
  quiet,
  row,
  select,
  table,
} from "../dom.js";

const LONGEST_MS = 30_000;

export function searchTab(collection, { query, signal }) {
  const results = h(
    "div",
    {},
    empty("Sing or hum a few seconds of a tune, in any key, or imitate a drum."),
  );
  const mode = select(
    [
      ["auto", "Choose from the query"],
      ["melody", "By melody"],
      ["sound", "By sound"],
    ],
    { ariaLabel: "Mode" },
  );

  async function search(fields) {
    fill(results, empty(h("progress")));
    try {
      const { job } = await post(
        `/collections/${collection.id}/search?wait=2`,
        formData({ ...fields, mode: mode.value }),
      );
      const { result } = await finished(job, (now) =>
        fill(results, empty(h("progress", { value: now.progress }))),
      );
      const rows = result.items.map(({ recording, name, start, end, score }) => [
        link(`#/recordings/${recording}?start=${start}&end=${end}`, name),
        `${clock(start, 1)} to ${clock(end, 1)}`,
        score.toFixed(2),
      ]);
      fill(
        results,
        h("p", {}, quiet(`Searched ${counted(result.searched, "recording")} by ${result.mode}.`)),
        rows.length ? table(["Recording", "Passage", "Score"], rows) : empty("Nothing matches."),
      );
    } catch (error) {
      fill(results, empty(failure(error.message)));
    }
  }

  /** @type {MediaRecorder | null} */
  let recorder = null;
  async function toggle() {
    if (recorder?.state === "recording") return recorder.stop();
    if (!navigator.mediaDevices)
      throw new Error("A browser allows the microphone only over HTTPS or on localhost.");
    // The browser's speech processing mutes held notes.
    const stream = await navigator.mediaDevices.getUserMedia({
      audio: { echoCancellation: false, noiseSuppression: false, autoGainControl: false },
    });
    const own = new MediaRecorder(stream);
    own.ondataavailable = ({ data }) => {
      for (const track of stream.getTracks()) track.stop();
      record.textContent = "Record";
      if (!signal.aborted) search({ audio: data });
    };
    own.start();
    recorder = own;
    record.textContent = "Stop and search";
    setTimeout(() => own.stop(), LONGEST_MS);
  }

  const record = button("Record", toggle, { className: "primary" });
  signal.addEventListener("abort", () => recorder?.stop());
  if (query.has("recording")) search(Object.fromEntries(query));
  const chooser = fileButton("Choose a file", ([audio]) => search({ audio }));
  return [row(record, chooser, mode), results];
}
