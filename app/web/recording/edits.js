/** Sends corrections in order. An edit stays here, and in the browser's storage, until it is saved. */

import { call, finished, get, isUnfinished, Problem, post } from "../api.js";
import { say } from "../dom.js";
import { indexOf, preview } from "./preview.js";

/**
 * An edit names its segment by its times, since an index would not survive a conflict.
 * @typedef {{id: number, kind: string, edit: any, target?: any, base?: string | null, sent?: boolean}} Pending
 */

const FOLLOW_PITCH = ["elements", "notes", "ornaments", "detections"];

/** A page that was left goes on sending. @type {Promise<unknown>} */
let sending = Promise.resolve();
export const earlierPages = () => sending;

export class Edits {
  /** @type {Pending[]} */ pending;
  /** Why the first of them is not saved. @type {Problem | null} */ failure = null;
  /** @type {{kind: string, before: string | null, after: string | null}[][]} */ #steps = [[], []];
  #isBusy = false;
  /** The ids of this page's edits. Other tabs keep theirs in the same place. */ #own = new Set();

  /** @param {import("./session.js").Session} session */
  constructor(session) {
    this.session = session;
    this.key = `unsaved ${session.me.id} ${session.recording.id}`;
    this.pending = session.canEdit ? this.#stored() : [];
    for (const { id } of this.pending) this.#own.add(id);
    if (this.pending.length) this.failure = new Problem(0, "They are from your last visit.");
  }

  get canUndo() {
    return this.#steps[0].length > 0 && !this.pending.length;
  }

  get canRedo() {
    return this.#steps[1].length > 0 && !this.pending.length;
  }

  make(kind, edit, target) {
    if (!this.session.canEdit) return;
    const { session, pending } = this;
    const isAboutToChange =
      pending.some((one) => one.kind === kind) ||
      (this.#isBusy && !pending.length) ||
      (this.#followsAnalysis(kind) && (pending.length > 0 || isUnfinished(session.desk.job)));
    const entry = {
      id: Math.random(),
      kind,
      edit,
      target: target && { start: target.start, end: target.end, type: target.type },
      base: isAboutToChange ? undefined : (session.layer(kind)?.id ?? null),
    };
    this.#own.add(entry.id);
    pending.push(entry);
    preview(session, entry);
    this.#changed(entry);
    if (!this.failure) this.#send();
  }

  /** After a conflict, `onNewer` makes the edit on the version that the server has by now. */
  async retry(onNewer = false) {
    if (onNewer) {
      await this.session.refresh();
      this.pending[0].base = undefined;
    }
    this.failure = null;
    await this.#send();
  }

  /** Give up the edit that failed, and save those after it. */
  async skip() {
    this.pending.shift();
    this.#changed();
    await this.session.refresh();
    await this.retry();
  }

  async discard() {
    this.pending = [];
    this.failure = null;
    this.#changed();
    await this.session.refresh();
  }

  async #send() {
    if (this.#isBusy) return;
    this.#isBusy = true;
    const saving = this.#saveAll();
    sending = Promise.allSettled([sending, saving]);
    await saving;
  }

  async #saveAll() {
    try {
      while (this.pending.length) await this.#saveFirst();
    } catch (error) {
      this.failure = this.pending.length ? error : null;
    }
    this.#isBusy = false;
    this.#changed();
  }

  #followsAnalysis(kind) {
    return FOLLOW_PITCH.includes(kind) && !this.session.desk.layers[kind];
  }

  /** An edit to an automatic layer keeps the whole layer, so it must be the one that is coming. */
  async #awaitAnalysis() {
    const { session } = this;
    while (isUnfinished(session.desk.job)) {
      await get(`/jobs/${session.desk.job.id}?wait=5`);
      await session.refresh();
    }
  }

  async #saveFirst() {
    const [{ session }, entry] = [this, this.pending[0]];
    if (entry.base === undefined) {
      if (this.#followsAnalysis(entry.kind)) await this.#awaitAnalysis();
      entry.base = session.layer(entry.kind)?.id ?? null;
    }
    const before = session.desk.layers[entry.kind]?.id ?? null;
    try {
      const layer = await this.#post(entry);
      session.desk.layers[entry.kind] = layer;
      this.#steps = [
        [
          ...this.#steps[0],
          {
            kind: entry.kind,
            before: before === layer.id ? layer.parent : before,
            after: layer.id,
          },
        ],
        [],
      ];
    } catch (error) {
      if (error.status !== 422) throw error;
      say(`That edit was not made. ${error.message}`);
    }
    this.pending.shift();
    this.#changed();
    await session.refresh();
  }

  /** @param {Pending} entry */
  async #post(entry) {
    const { session } = this;
    const edit = { ...entry.edit };
    if (!this.#stored().some((one) => one.id === entry.id))
      throw new Problem(422, "Another tab has dealt with it.");
    if (entry.sent) {
      // The answer to an earlier try may be all that was lost.
      await session.refresh();
      const newest = session.layer(entry.kind);
      const isSame = (made) =>
        Object.entries(edit).every(
          ([key, value]) => JSON.stringify(made?.[key]) === JSON.stringify(value),
        );
      if (
        newest?.parent === entry.base &&
        newest.author === session.me.name &&
        isSame(newest.edits[0])
      )
        return newest;
    }
    if (entry.target) {
      const segments = entry.base
        ? await session.content({ id: entry.base, kind: entry.kind })
        : [];
      edit.index = indexOf(segments, entry.target);
      if (edit.index < 0) throw new Problem(410, "Its segment has been changed or deleted.");
    }
    entry.sent = true;
    this.#changed();
    const answer = await post(`${session.path}/corrections`, {
      edits: [edit],
      ...(entry.base ? { layer: entry.base } : { kind: entry.kind }),
    });
    if (answer.layer) {
      session.desk.job = answer.job;
      return answer.layer;
    }
    return call(
      "GET",
      `${session.path}/layers/${(await finished(answer.job)).result.layer}?end=0.001`,
    );
  }

  /** Work with another version, or with null for the automatic step. It can be undone. */
  async use(kind, layer) {
    const before = this.session.desk.layers[kind]?.id ?? null;
    await this.#switch(kind, layer, before);
    this.#steps = [[...this.#steps[0], { kind, before, after: layer }], []];
    this.#changed();
  }

  async travel(isRedo) {
    while (this.#isBusy) await new Promise((later) => setTimeout(later, 20));
    if (!(isRedo ? this.canRedo : this.canUndo)) return;
    const [from, to] = isRedo ? this.#steps.toReversed() : this.#steps;
    const step = from[from.length - 1];
    const [layer, replaces] = isRedo ? [step.after, step.before] : [step.before, step.after];
    this.#isBusy = true;
    try {
      await this.#switch(step.kind, layer, replaces);
      to.push(...from.splice(-1));
    } finally {
      this.#isBusy = false;
      this.#changed();
    }
    if (this.pending.length) await this.#send();
  }

  async #switch(kind, layer, replaces) {
    // An automatic layer is there only once its analysis is.
    await call("PUT", `${this.session.path}/desk/${kind}${layer ? "" : "?wait=20"}`, {
      layer,
      replaces,
    });
    this.session.selection = null;
    await this.session.refresh();
  }

  /** @returns {Pending[]} */
  #stored() {
    return JSON.parse(localStorage.getItem(this.key) ?? "[]");
  }

  /** `added` is a new edit. Others that are no longer stored were dealt with in another tab. */
  #changed(added = {}) {
    const stored = this.#stored();
    const ids = new Set(stored.map((one) => one.id));
    const kept = [
      ...stored.filter((one) => !this.#own.has(one.id)),
      ...this.pending.filter((one) => one === added || ids.has(one.id)),
    ];
    if (kept.length) localStorage.setItem(this.key, JSON.stringify(kept));
    else localStorage.removeItem(this.key);
    this.session.tell();
  }
}
