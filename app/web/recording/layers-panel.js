/** Which layers are shown, their history, and what people have said of them. */

import { all, call, get, post } from "../api.js";
import {
  button,
  clock,
  day,
  fill,
  form,
  guarded,
  h,
  input,
  linkButton,
  quiet,
  row,
  select,
  tick,
} from "../dom.js";

export class LayersPanel {
  node = h(
    "details",
    { ontoggle: () => this.update() },
    h("summary", {}, "Layers, history and comments"),
  );
  #body = h("div");
  #kind = "pitch";
  #shown = "";

  /**
   * @param {import("./edits.js").Edits} edits
   * @param {import("./player.js").Player} player
   */
  constructor(edits, player) {
    this.edits = edits;
    this.player = player;
    this.node.append(this.#body);
  }

  update = guarded(async (isForced = false) => {
    const { session } = this.edits;
    const kinds = [...new Set(["pitch", ...session.layers.map((one) => one.kind)])].filter((kind) =>
      session.layer(kind),
    );
    const layer = session.layer(this.#kind) ?? session.layer("pitch");
    const key = [layer?.id, layer?.checked_by, session.layers.length].join();
    if (!this.node.open || !layer || (key === this.#shown && !isForced)) return;
    this.#shown = key;
    const path = `${session.path}/layers/${layer.id}`;
    const [history, comments] = await Promise.all([
      get(`${path}/history`),
      all(`${path}/comments`),
    ]);
    const choose = ({ target }) => {
      this.#kind = target.value;
      this.update();
    };
    const check = guarded(({ target }) =>
      call("PATCH", path, { checked: target.checked }).then(() => session.refresh()),
    );
    const comment = ({ text }) =>
      post(`${path}/comments`, { text, time: this.player.time }).then(() => this.update(true));
    const shift = () => {
      const typed = prompt(`Move the ${layer.kind} by this many seconds`, "0") ?? "";
      const seconds = Number(typed.replace(",", ".").replace("−", "-"));
      if (!Number.isFinite(seconds)) throw new Error(`“${typed}” is not a number such as -0.02.`);
      if (seconds) this.edits.make(layer.kind, { op: "offset", seconds });
    };
    fill(
      this.#body,
      this.#visibility(),
      row(
        select(kinds, { value: layer.kind, ariaLabel: "Layer", onchange: choose }),
        tick(layer.checked_by ? `Checked by ${layer.checked_by}` : "Checked", {
          checked: Boolean(layer.checked_by),
          disabled: !session.canEdit,
          onchange: check,
        }),
        session.canEdit && button("Offset", shift),
      ),
      history.items
        .slice(0, 30)
        .map((version, place) =>
          h(
            "div",
            {},
            this.#describe(version),
            " ",
            place > 0 && this.#useButton(version, "Restore"),
          ),
        ),
      comments.map((one) =>
        h(
          "p",
          {},
          h("b", {}, one.author),
          " ",
          one.time !== null && linkButton(clock(one.time, 1), () => this.#visit(one.time)),
          " ",
          one.text,
        ),
      ),
      session.canEdit &&
        form(
          "row",
          "Comment",
          comment,
          input("text", { required: true, ariaLabel: "Comment", placeholder: "At the cursor…" }),
        ),
    );
  });

  #visit(time) {
    this.player.seek(time);
    this.edits.session.reveal({ start: time, end: time + 0.1 });
  }

  #visibility() {
    const { session } = this.edits;
    const toggle = (name, key) =>
      tick(name, {
        checked: !session.hidden.has(key),
        onchange: guarded(
          () => (session.hidden.delete(key) || session.hidden.add(key)) && session.refresh(),
        ),
      });
    return [
      row(toggle("detections", "detections")),
      session
        .others()
        .map((layer) =>
          row(
            toggle(`${layer.author}: ${layer.kind}`, layer.id),
            this.#useButton(layer, "Work from this"),
          ),
        ),
    ];
  }

  #useButton(layer, text) {
    return (
      this.edits.session.canEdit &&
      linkButton(text, () => this.edits.use(layer.kind, layer.author ? layer.id : null))
    );
  }

  #describe({ author, algorithm, edits, source, created_at }) {
    const what =
      edits.map((edit) => edit.op.replace("_", " ")).join(", ") ||
      source?.filename ||
      algorithm?.name.split("@")[0];
    return h("span", { title: day(created_at) }, what, quiet(` by ${author ?? "the server"}`));
  }
}
