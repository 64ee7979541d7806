import { all, call, post } from "../api.js";
import {
  button,
  day,
  field,
  fill,
  form,
  h,
  input,
  linkButton,
  notice,
  quiet,
  table,
  tick,
} from "../dom.js";

/** @param {import("../main.js").Route} route */
export async function accountPage({ me }) {
  const changePassword = async () =>
    location.assign(new URL((await post("/invitations")).url).hash);
  return h(
    "div",
    { className: "sheet" },
    h("h1", {}, me.name),
    h("p", {}, button("Change password", changePassword)),
    await tokens(),
    me.admin && (await users()),
  );
}

async function tokens() {
  const [list, secret] = [h("div"), h("div")];
  async function refresh() {
    const live = (await all("/tokens")).filter((token) => !token.revoked_at);
    const revoke = (token) =>
      linkButton("Revoke", () => call("DELETE", `/tokens/${token.id}`).then(refresh));
    fill(
      list,
      table(
        ["Name", "Kind", "Made", ""],
        live.map((token) => [token.name, token.kind, day(token.created_at), revoke(token)]),
      ),
    );
  }
  async function create(values) {
    fill(
      secret,
      notice(
        "Copy it now. It is not shown again: ",
        h("code", {}, (await post("/tokens", values)).token),
      ),
    );
    await refresh();
  }
  await refresh();
  return [
    h("h2", {}, "Tokens and sessions"),
    list,
    form(
      "row form",
      "Make token",
      create,
      field("For", input("name", { required: true, placeholder: "laptop" })),
    ),
    secret,
  ];
}

async function users() {
  const [list, invitation] = [h("div"), h("div")];
  async function invite(user) {
    const { url } = await post("/invitations", { user });
    fill(
      invitation,
      notice(`Send this to ${user}. It works once, within a week: `, h("code", {}, url)),
    );
  }
  async function refresh() {
    const rows = (await all("/users")).map((user) => [
      user.name,
      user.admin && quiet("admin"),
      linkButton("Invite", () => invite(user.name)),
    ]);
    fill(list, table(["Name", "", ""], rows));
  }
  async function add({ name, admin }) {
    await post("/users", { name, admin: Boolean(admin) });
    await Promise.all([invite(name), refresh()]);
  }
  await refresh();
  return [
    h("h2", {}, "Users"),
    list,
    form(
      "row form",
      "Add user",
      add,
      field("New user", input("name", { required: true })),
      tick("Admin", { name: "admin" }),
    ),
    invitation,
  ];
}
