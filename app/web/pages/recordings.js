/** A collection's recordings, with their metadata and the progress of their jobs. */

import { all, call, get, isUnfinished, post } from "../api.js";
import {
  button,
  clock,
  downloads,
  empty,
  failure,
  fill,
  guarded,
  h,
  input,
  link,
  linkButton,
  menu,
  quiet,
  row,
  select,
  spread,
  table,
} from "../dom.js";
import { uploader } from "./upload.js";

const TABLES = ["recordings", "elements", "notes", "ornaments", "detections", "syllables"];
const PAGE = 200;

export const fieldsOf = (recordings) => [
  ...new Set(recordings.flatMap((one) => Object.keys(one.metadata))),
];
const textOf = (value) => (typeof value === "string" ? value : (JSON.stringify(value) ?? ""));

function exportMenu(collection, members) {
  const [folder, links] = [`v1/collections/${collection.id}/export`, h("div")];
  const draw = () => {
    const query = whose.value && `?${new URLSearchParams({ annotator: whose.value })}`;
    fill(links, downloads(folder, TABLES, ["csv", "xlsx", "parquet"], query));
  };
  const whose = select(
    [["", "The reference analyses"], ...members.map(({ user }) => [user, `Only ${user}'s work`])],
    { ariaLabel: "Whose analyses", onchange: draw },
  );
  draw();
  return menu("Export", row(whose), links, quiet("The search does not limit it."));
}

export async function recordingsTab(collection, { signal }) {
  const canEdit = collection.role !== "viewer";
  const list = h("div");
  const search = input("search", {
    type: "search",
    placeholder: "Search, or field=value",
    ariaLabel: "Search",
    oninput: draw,
  });
  const state = select(
    [
      ["", "Any state"],
      ["succeeded", "Analysed"],
      ["failed", "Failed"],
    ],
    { ariaLabel: "State", onchange: draw },
  );
  const [added, statuses] = [/** @type {string[]} */ ([]), new Map()];
  let [recordings, shown, turns] = [/** @type {any[]} */ ([]), PAGE, 0];

  async function refresh() {
    const turn = ++turns;
    const before = recordings.length;
    recordings = await all("/recordings", { collection: collection.id });
    // Drawing everything again would take away a field that is being typed in.
    if (recordings.length !== before || !before) draw();
    for (const one of recordings) if (statuses.has(one.id)) fill(statuses.get(one.id), status(one));
    const last = recordings.findLast((one) => isUnfinished(one.job));
    if (last) follow(last.job, turn);
  }

  /** The list is read again as soon as the job ends, and now and then until it does. */
  async function follow(job, turn) {
    // A long list is costly to read, so it waits a millisecond for each recording.
    await new Promise((rested) => setTimeout(rested, recordings.length));
    // A job that has gone with its recording is noticed by the refresh.
    await get(`/jobs/${job.id}?wait=1`).catch(() => null);
    if (turn === turns && !signal.aborted) guarded(refresh)();
  }

  function matches(recording) {
    const words = search.value.toLowerCase().split(/\s+/);
    const pairs = Object.entries(recording.metadata).map(([key, value]) =>
      `${key}=${textOf(value)}`.toLowerCase(),
    );
    const has = (word) =>
      word.includes("=")
        ? pairs.some((pair) => pair.startsWith(word))
        : [
            recording.name.toLowerCase(),
            ...pairs.map((pair) => pair.slice(pair.indexOf("="))),
          ].some((text) => text.includes(word));
    return words.every(has) && (!state.value || recording.job?.state === state.value);
  }

  function status({ job }) {
    if (isUnfinished(job))
      return [h("progress", { value: job.progress }), " ", quiet(job.stage ?? job.state)];
    if (!job || job.state === "succeeded") return quiet("analysed");
    const retry = linkButton("Retry", () => post(`/jobs/${job.id}/retry`).then(refresh));
    return [failure(job.error ?? job.state), " ", canEdit && retry];
  }

  function cell(recording, key) {
    const value = textOf(recording.metadata[key]);
    const save = guarded(async ({ target }) => {
      const changed = await call("PATCH", `/recordings/${recording.id}`, {
        metadata: { [key]: target.value.trim() || null },
      });
      recording.metadata = changed.metadata;
    });
    return canEdit
      ? input(key, { value, ariaLabel: `${key} of ${recording.name}`, onchange: save })
      : value;
  }

  async function remove({ id, name }) {
    if (confirm(`Delete “${name}” with everyone's layers? This cannot be undone.`))
      await call("DELETE", `/recordings/${id}`).then(refresh);
  }

  function draw() {
    const [found, fields] = [
      recordings.filter(matches),
      [...new Set([...fieldsOf(recordings), ...added])],
    ];
    statuses.clear();
    const rows = found.slice(0, shown).map((one) => {
      statuses.set(one.id, h("span", {}, status(one)));
      const deletion = collection.role === "owner" && linkButton("Delete", () => remove(one));
      return [
        link(`#/recordings/${one.id}`, one.name),
        clock(one.duration_seconds),
        ...fields.map((key) => cell(one, key)),
        statuses.get(one.id),
        deletion,
      ];
    });
    const more = () => {
      shown += PAGE;
      draw();
    };
    const nothing = empty(
      recordings.length ? "No recording matches." : "There are no recordings here yet.",
    );
    fill(
      list,
      found.length ? table(["Name", "Length", ...fields, "State", ""], rows) : nothing,
      found.length > shown && h("p", {}, button(`Show more of ${found.length}`, more)),
    );
  }

  function addField() {
    const name = prompt("Name of the new field, such as singer")?.trim();
    if (name) added.push(name);
    draw();
  }

  const [members] = await Promise.all([get(`/collections/${collection.id}/members`), refresh()]);
  const tools = row(
    search,
    state,
    spread(),
    canEdit && button("Add field", addField),
    exportMenu(collection, members.items),
  );
  return [canEdit && uploader(collection, refresh), tools, list];
}
