/** Shows the page that the address names. */

import { get, respond } from "./api.js";
import { button, empty, fill, h, link, linkButton } from "./dom.js";
import { accountPage } from "./pages/account.js";
import { collectionPage, collectionsPage } from "./pages/collections.js";
import { invitationPage, signInPage } from "./pages/sign-in.js";
import { studyPage } from "./pages/study.js";
import { recordingPage } from "./recording/page.js";

/**
 * What a page is given. `signal` aborts when the user leaves it.
 * @typedef {{id: string, tab: string, query: URLSearchParams, me: any, signal: AbortSignal, reload: () => void}} Route
 */

const PAGES = {
  "": collectionsPage,
  collections: collectionPage,
  recordings: recordingPage,
  studies: studyPage,
  account: accountPage,
};
const [top, page] = ["#top", "#page"].map((selector) => document.querySelector(selector));
let leaving = new AbortController();

async function show() {
  leaving.abort();
  leaving = new AbortController();
  const { signal } = leaving;
  const [path, search] = location.hash.slice(2).split("?");
  const [name, id = "", tab = ""] = path.split("/");
  fill(page, empty("Loading…"));
  let content;
  try {
    if (name === "invitation") {
      fill(top);
      content = invitationPage(id);
    } else {
      const me = await get("/me");
      fill(top, navigation(me));
      if (!Object.hasOwn(PAGES, name) || !/^[0-9a-f]*$/.test(id))
        throw new Error("There is no such page.");
      content = await PAGES[name]({
        id,
        tab,
        query: new URLSearchParams(search),
        me,
        signal,
        reload: show,
      });
    }
  } catch (error) {
    if (error.status === 401) fill(top);
    content =
      error.status === 401
        ? signInPage(show)
        : empty(h("p", { className: "error" }, error.message), button("Try again", show));
  }
  if (!signal.aborted) fill(page, content).querySelector("[autofocus]")?.focus();
}

function navigation(me) {
  const signOut = () => respond("DELETE", "auth/session").then(show);
  return [
    h(
      "a",
      { href: "#/", className: "brand" },
      h("img", { src: "web/icon.svg", alt: "", width: 20 }),
      "Melograph",
    ),
    link("#/", "Collections"),
    h("a", { href: "docs", target: "_blank", className: "spread" }, "API"),
    link("#/account", me.name),
    linkButton("Sign out", signOut),
  ];
}

addEventListener("hashchange", show);
show();
