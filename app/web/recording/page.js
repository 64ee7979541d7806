/** Puts the parts of the recording's page together. */

import { call, get, isUnfinished, post } from "../api.js";
import { button, fill, guarded, h, link, notice, quiet, table } from "../dom.js";
import { Picture } from "./canvas.js";
import { commandsFor, keyOf } from "./commands.js";
import { Edits, earlierPages } from "./edits.js";
import { Inspector } from "./inspector.js";
import { LayersPanel } from "./layers-panel.js";
import { Player } from "./player.js";
import { attachPointer } from "./pointer.js";
import { indexOf, isNear, preview } from "./preview.js";
import { Session } from "./session.js";
import { toolbar } from "./toolbar.js";

const FIRST_VIEW = 20;
const ARROWS = { ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓" };

/** @param {import("../main.js").Route} route */
export async function recordingPage({ id, query, me, signal, reload }) {
  const recording = await get(`/recordings/${id}`);
  document.title = recording.name;
  const session = new Session(
    recording,
    await get(`/collections/${recording.collection}`),
    me,
    query.get("analysis"),
  );
  // Their edits would seem unsaved. One that waits for an analysis must not hold up this page.
  await Promise.race([earlierPages(), new Promise((later) => setTimeout(later, 3000))]);
  const [player, edits] = [new Player(session), new Edits(session)];
  const picture = new Picture(
    h("canvas", { tabIndex: 0, autofocus: true, ariaLabel: "Pitch contour and lanes" }),
    session,
    player,
  );
  const commands = () => commandsFor(session, edits, player);
  const run = guarded((key) =>
    commands()
      .find((one) => one.key === key && one.isOffered)
      ?.run(),
  );
  const [tools, inspector, layers, banners] = [
    toolbar(edits, player, run),
    new Inspector(picture, edits),
    new LayersPanel(edits, player),
    h("div", { className: "banners" }),
  ];
  attachPointer(picture, edits);

  function change() {
    reselect(session);
    inspector.update(commands());
    fill(banners, bannersOf(edits, reload));
    layers.update();
    tools.update();
    picture.ask();
  }

  let isFitted = false;
  function loaded() {
    for (const entry of edits.pending) preview(session, entry);
    if (!isFitted) session.fitPitch({ ...session.view, start: 0, end: session.duration });
    isFitted = session.track.semitones.length > 0;
    change();
  }

  const listen = (target, type, listener) => target.addEventListener(type, listener, { signal });
  listen(session, "loaded", loaded);
  listen(session, "change", change);
  listen(session, "status", tools.update);
  listen(session, "offline", () =>
    setTimeout(() => session.refresh().catch(() => session.tell("offline")), 3000),
  );
  listen(session, "draw", () => {
    tools.tick();
    picture.ask();
  });
  listen(window, "online", () => edits.failure?.status === 0 && edits.retry());
  listen(window, "beforeunload", (event) => edits.pending.length && event.preventDefault());
  listen(window, "keydown", (event) => {
    const key = keyOf(event);
    const isTaken =
      event.target.matches("input, select") ||
      (event.target.matches("button, summary, a") &&
        ["Space", "Enter"].includes(key) &&
        event.target.matches(":focus-visible"));
    if (isTaken || event.altKey || !commands().some((one) => one.key === key && one.isOffered))
      return;
    event.preventDefault();
    run(key);
  });
  signal.addEventListener("abort", () => player.close());

  session.show(0, FIRST_VIEW);
  await session.refresh();
  const [start, end] = ["start", "end"].map((name) => Number(query.get(name)));
  if (end > start && !signal.aborted) {
    session.show(start - 1.5, end + 1.5);
    session.fitPitch();
    session.select({ start, end });
    player.play();
  }
  const keys = commandsFor(session, edits, player).map(({ key, name }) => [
    quiet(name),
    h(
      "kbd",
      {},
      key.replace(/Arrow\w+/, (arrow) => ARROWS[arrow]),
    ),
  ]);
  const mouse = quiet(
    "The wheel zooms: with Shift it pans, and with Alt it zooms the pitch. Drag a boundary to move it, or along a lane to add to it. 1 to 4 set a type.",
  );
  const help = h("details", {}, h("summary", {}, "Keys"), mouse, table(null, keys));
  return h(
    "div",
    { className: "bench" },
    tools.node,
    banners,
    h("div", {}, picture.canvas),
    h("aside", {}, inspector.node, layers.node, help),
  );
}

/** Find the selected segment again in the lanes as they are now. */
function reselect(session) {
  const { selection } = session;
  if (!selection?.lane) return;
  const lane = selection.lane.isOther
    ? session.lanes.find((one) => one.layer?.id === selection.lane.layer.id)
    : session.lane(selection.kind);
  const segments = (selection.segment && lane?.segments) || [];
  const segment =
    segments[indexOf(segments, { ...selection, type: selection.segment?.type })] ??
    segments.find((one) => !selection.isFixed && isNear(one.start, selection.start));
  session.selection = { ...selection, lane, segment, end: segment?.end ?? selection.end };
}

/** @param {Edits} edits */
function bannersOf(edits, reload) {
  const { session, failure, pending } = edits;
  const { job, analysis } = session.desk;
  const refresh = () => session.refresh();
  if (failure) {
    const count = pending.length === 1 ? "An edit is" : `${pending.length} edits are`;
    const [reason, action, act] = {
      401: ["You were signed out. Your edits are kept.", "Sign in", reload],
      409: [
        "This layer was changed elsewhere, perhaps in another tab.",
        "Apply to the newer version",
        () => edits.retry(true),
      ],
      410: [failure.message, "Skip that edit", () => edits.skip()],
    }[failure.status] ?? [failure.message, "Try again", () => edits.retry()];
    return notice(
      h("b", {}, `${count} not saved. `),
      `${reason} `,
      button(action, act),
      " ",
      button("Discard", () => edits.discard()),
    );
  }
  if (job && !isUnfinished(job) && job.state !== "succeeded") {
    return notice(
      `The analysis ${job.error ? `failed. ${job.error}` : "was cancelled."} `,
      session.canEdit && button("Retry", () => post(`/jobs/${job.id}/retry`).then(refresh)),
    );
  }
  if (session.pinned)
    return notice(
      "This is the analysis that was linked to. ",
      link(`#${session.path}`, "Open your current one"),
    );
  if (analysis && !analysis.reference && !isUnfinished(job) && session.canEdit) {
    const adopt = () => call("PATCH", session.path, { reference: analysis.id }).then(refresh);
    return notice(
      "This is your own analysis. Studies and tables use the reference. ",
      session.collection.role === "owner" && button("Make this the reference", adopt),
    );
  }
  return null;
}
