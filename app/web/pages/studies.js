/** A collection's studies, and the form that starts one. */

import { all, post } from "../api.js";
import {
  day,
  empty,
  field,
  fill,
  form,
  h,
  input,
  link,
  quiet,
  row,
  select,
  table,
  tick,
} from "../dom.js";
import { fieldsOf } from "./recordings.js";
import { KINDS, list } from "./study-kinds.js";

export async function studiesTab(collection) {
  const [studies, recordings] = await Promise.all(
    ["/studies", "/recordings"].map((path) => all(path, { collection: collection.id })),
  );
  const [fields, controls] = [fieldsOf(recordings), h("div", { className: "row form" })];
  const choose = () => fill(controls, KINDS[kind.value].controls(fields, recordings));
  const kind = select(
    Object.entries(KINDS).map(([value, { name }]) => [value, name]),
    { name: "kind", onchange: choose },
  );
  choose();

  async function start(values) {
    const where = values.field ? { [values.field]: list(values.values) } : {};
    const request = {
      kind: values.kind,
      collection: collection.id,
      where,
      checked: Boolean(values.checked),
    };
    location.assign(
      `#/studies/${(await post("/studies", { ...request, ...KINDS[values.kind].request(values) })).id}`,
    );
  }

  const limits = h(
    "div",
    { className: "row form" },
    field("Only recordings whose", select([["", "(no limit)"], ...fields], { name: "field" })),
    field("is one of", input("values", { placeholder: "dan, laosheng" })),
    tick("Only checked layers", { name: "checked" }),
  );
  const rows = studies
    .toReversed()
    .map((one) => [
      link(`#/studies/${one.id}`, one.name),
      day(one.created_at),
      quiet(one.job.state),
    ]);
  return [
    collection.role !== "viewer" &&
      form("", "Run study", start, row(field("Study", kind)), controls, limits),
    h("h2", {}, "Earlier studies"),
    rows.length ? table(["Name", "Made", "State"], rows) : empty("There are none yet."),
  ];
}
