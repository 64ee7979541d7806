/** Takes dropped files or folders, shows how they will be paired and read, and sends them. */

import { all, post } from "../api.js";
import {
  button,
  counted,
  failure,
  fileButton,
  fill,
  guarded,
  h,
  notice,
  quiet,
  row,
  table,
} from "../dom.js";
import { send } from "./sending.js";

const ANNOTATION = /\.(csv|tsv|txt|lab|f0|xlsx|pitchtier|pitch|midi?|textgrid|eaf|jams|ton|svl?)$/i;

export function uploader(collection, refresh) {
  const plan = h("div", { className: "plan" });
  const preview = guarded((files) => showPlan(plan, collection, new Map(files), refresh));
  const pathOf = (file) => file.webkitRelativePath.replace(/^[^/]*\//, "") || file.name;
  const choose = (files) => preview(files.map((file) => [pathOf(file), file]));
  const zone = h(
    "div",
    { className: "drop row" },
    "Drop audio, annotations or a whole folder here, or",
    fileButton("Choose files", choose, { multiple: true }),
    fileButton("Choose a folder", choose, { webkitdirectory: true }),
  );
  zone.ondragover = zone.ondragleave = (event) => {
    event.preventDefault();
    zone.classList.toggle("over", event.type === "dragover");
  };
  zone.ondrop = async (event) => {
    event.preventDefault();
    zone.classList.remove("over");
    const entries = [...(event.dataTransfer?.items ?? [])].map((item) => item.webkitGetAsEntry());
    preview((await Promise.all(entries.filter(Boolean).map(filesIn))).flat());
  };
  return [zone, plan];
}

async function filesIn(entry) {
  if (entry.isFile)
    return [
      [entry.fullPath.slice(1), await new Promise((found, failed) => entry.file(found, failed))],
    ];
  const [reader, files] = [entry.createReader(), /** @type {any[]} */ ([])];
  for (;;) {
    // A reader gives a folder's entries a hundred at a time.
    const batch = await new Promise((found, failed) => reader.readEntries(found, failed));
    if (!batch.length) return files;
    files.push(...(await Promise.all(batch.map(filesIn))).flat());
  }
}

async function showPlan(node, collection, files, refresh) {
  if (!files.size) return;
  fill(node, quiet(`Reading ${counted(files.size, "file")}…`));
  const data = new FormData();
  for (const [path, file] of files)
    data.append("file", ANNOTATION.test(path) ? file : new Blob(), path);
  const [plan, existing] = await Promise.all([
    post("/pairing", data),
    all("/recordings", { collection: collection.id }),
  ]).finally(() => fill(node));
  const states = plan.recordings.map(() => h("span"));
  const describe = (layer) =>
    h(
      "div",
      {},
      `${layer.kind} `,
      quiet(
        `${layer.path}, ${counted(layer.count, layer.kind === "pitch" ? "voiced frame" : "segment")}${layer.annotator ? `, by ${layer.annotator}` : ""}`,
      ),
      layer.notices.map((text) => notice(text)),
    );
  const rows = plan.recordings.map((one, index) => [
    one.name,
    [one.audio && h("div", {}, "audio ", quiet(one.audio)), one.batches.flat().map(describe)],
    states[index],
  ]);

  async function sendAll({ target }) {
    target.disabled = true;
    let failed = false;
    for (const [index, recording] of plan.recordings.entries()) {
      fill(states[index], h("progress"));
      const errors = await send(collection, recording, files, existing).catch((error) => [
        error.message,
      ]);
      fill(states[index], errors.length ? failure(errors.join(" ")) : quiet("sent"));
      failed ||= errors.length > 0;
      // The list then follows the jobs by itself.
      if (index === 0) await refresh();
    }
    await refresh();
    if (!failed) fill(node);
  }

  const skipped = Object.entries(plan.skipped).map(([path, reason]) =>
    h("div", { className: "quiet" }, `${path}: ${reason}`),
  );
  fill(
    node,
    row(
      button(`Upload ${counted(rows.length, "recording")}`, sendAll, {
        className: "primary",
        disabled: !rows.length,
      }),
      button("Close", () => fill(node)),
    ),
    Object.entries(plan.problems).map(([path, problem]) =>
      notice(h("b", {}, path), ` will be left out. ${problem}`),
    ),
    plan.remarks.map((text) => notice(text)),
    rows.length > 0 && table(["Recording", "Files", ""], rows),
    skipped.length > 0 &&
      h(
        "details",
        {},
        h("summary", { className: "quiet" }, counted(skipped.length, "other file")),
        skipped,
      ),
  );
}
