import { all, call, get, post } from "../api.js";
import {
  field,
  form,
  guarded,
  h,
  input,
  link,
  linkButton,
  quiet,
  row,
  select,
  table,
  tick,
} from "../dom.js";
import { recordingsTab } from "./recordings.js";
import { searchTab } from "./search.js";
import { studiesTab } from "./studies.js";

const ROLES = ["annotator", "viewer", "owner"];
const TABS = {
  recordings: recordingsTab,
  search: searchTab,
  studies: studiesTab,
  members: membersTab,
};

export async function collectionsPage() {
  document.title = "Melograph";
  const rows = (await all("/collections")).map((one) => [
    link(`#/collections/${one.id}`, one.name),
    one.recordings,
    one.role,
    one.blind && quiet("blind"),
  ]);
  const create = async (values) =>
    location.assign(`#/collections/${(await post("/collections", values)).id}`);
  return h(
    "div",
    { className: "sheet" },
    h("h1", {}, "Collections"),
    table(["Name", "Recordings", "Your role", ""], rows),
    form("row form", "Create", create, field("New collection", input("name", { required: true }))),
  );
}

/** @param {import("../main.js").Route} route */
export async function collectionPage(route) {
  const collection = await get(`/collections/${route.id}`);
  document.title = collection.name;
  const current = Object.hasOwn(TABS, route.tab) ? route.tab : "recordings";
  const tabs = Object.keys(TABS).map((name) =>
    h(
      "a",
      { href: `#/collections/${route.id}/${name}`, ariaCurrent: String(name === current) },
      name[0].toUpperCase() + name.slice(1),
    ),
  );
  const heading = row(h("h1", {}, collection.name), collection.blind && quiet("blind"));
  return h(
    "div",
    { className: "sheet" },
    heading,
    h("nav", { className: "tabs" }, tabs),
    await TABS[current](collection, route),
  );
}

async function membersTab(collection, { reload }) {
  const path = `/collections/${collection.id}`;
  const members = (await get(`${path}/members`)).items;
  if (collection.role !== "owner")
    return table(
      ["Member", "Role"],
      members.map((one) => [one.user, one.role]),
    );
  const member = (user) => `${path}/members/${encodeURIComponent(user)}`;
  const setRole = ({ user, role }) => call("PUT", member(user), { role }).then(reload);
  const rows = members.map(({ user, role }) => [
    user,
    select(ROLES, {
      value: role,
      ariaLabel: `Role of ${user}`,
      onchange: guarded(({ target }) =>
        setRole({ user, role: target.value }).catch((error) => {
          target.value = role;
          throw error;
        }),
      ),
    }),
    linkButton("Remove", () => call("DELETE", member(user)).then(reload)),
  ]);
  const blind = guarded(({ target }) =>
    call("PATCH", path, { blind: target.checked }).then(reload),
  );
  return [
    table(["Member", "Role", ""], rows),
    form(
      "row form",
      "Add member",
      setRole,
      field("User", input("user", { required: true })),
      field("Role", select(ROLES, { name: "role" })),
    ),
    tick("Blind: only owners see other people's layers", {
      checked: collection.blind,
      onchange: blind,
    }),
  ];
}
