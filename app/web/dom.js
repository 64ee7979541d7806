/** Builds pages from nodes. Text is never parsed as markup, so users' text stays text. */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, any>} [properties]
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function h(tag, properties = {}, ...children) {
  return fill(Object.assign(document.createElement(tag), properties), ...children);
}

/** Replace a node's children. Arrays are flattened, and empty values left out. */
export function fill(node, ...children) {
  node.replaceChildren(...children.flat(4).filter((child) => child || child === 0));
  return node;
}

export const row = (...children) => h("div", { className: "row" }, ...children);
export const quiet = (...children) => h("span", { className: "quiet" }, ...children);
export const notice = (...children) => h("div", { className: "notice" }, ...children);
export const empty = (...children) => h("div", { className: "empty" }, ...children);
export const failure = (text) => h("span", { className: "error" }, text);
export const spread = () => h("span", { className: "spread" });
export const link = (href, ...children) => h("a", { href }, ...children);
export const field = (name, control) => h("label", { className: "field" }, name, control);
export const input = (name, properties = {}) => h("input", { name, ...properties });
export const tick = (name, properties) =>
  h("label", {}, h("input", { type: "checkbox", ...properties }), ` ${name}`);

/** Options are values, or pairs of a value and its name. */
export function select(options, properties = {}) {
  const items = options.map((one) => (Array.isArray(one) ? one : [one, one]));
  return Object.assign(
    h(
      "select",
      {},
      items.map(([value, text]) => h("option", { value }, text)),
    ),
    properties,
  );
}

export function table(head, rows) {
  const line = (tag, cells) =>
    h(
      "tr",
      {},
      cells.map((cell) => h(tag, {}, cell)),
    );
  return h(
    "table",
    {},
    head && line("th", head),
    rows.map((cells) => line("td", cells)),
  );
}

export function menu(name, ...children) {
  const summary = h("summary", { className: "button" }, `${name} ▾`);
  const node = h("details", { className: "menu" }, summary, h("div", {}, ...children));
  node.onclick = (event) => {
    if (event.target instanceof HTMLAnchorElement) node.open = false;
  };
  return node;
}

/** Show a message. An error stays until it is dismissed. */
export function say(text, seconds = 0) {
  const note = h(
    "div",
    {},
    h("span", {}, text),
    h("button", { onclick: () => note.remove() }, "OK"),
  );
  document.querySelector("#messages")?.append(note);
  if (seconds) setTimeout(() => note.remove(), 1000 * seconds);
}

/** A handler whose failure is shown. */
export function guarded(action) {
  return async (...values) => {
    try {
      await action(...values);
    } catch (error) {
      say(error.message);
    }
  };
}

export function button(text, action, properties = {}) {
  return h("button", { type: "button", onclick: guarded(action), ...properties }, text);
}

export const linkButton = (text, action) => button(text, action, { className: "link" });

/** `action` gets the chosen files, even if they are the same as last time. */
export function fileButton(text, action, properties = {}) {
  const onchange = guarded(() => {
    const files = [...(picker.files ?? [])];
    picker.value = "";
    return action(files);
  });
  const picker = h("input", { type: "file", hidden: true, onchange, ...properties });
  return [picker, button(text, () => picker.click())];
}

/** A row for each name, with a download for each type of file. */
export function downloads(folder, names, types, query = "") {
  const download = (name, type) =>
    h("a", { href: `${folder}/${name}.${type}${query}`, download: "" }, type);
  return names.map((name) =>
    row(
      name,
      spread(),
      types.map((type) => download(name, type)),
    ),
  );
}

/** A form that shows its own error. `action` gets the values by name. */
export function form(className, submit, action, ...children) {
  const error = h("p", { className: "error", role: "alert", hidden: true });
  const send = h("button", { className: "primary" }, submit);
  const node = h("form", { className }, children, send, error);
  node.onsubmit = async (event) => {
    event.preventDefault();
    send.disabled = error.hidden = true;
    try {
      await action(Object.fromEntries(new FormData(node)));
    } catch (problem) {
      fill(error, problem.message).hidden = false;
    }
    send.disabled = false;
  };
  return node;
}

export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

export function clock(seconds, digits = 0) {
  const rounded = Number(Math.max(seconds, 0).toFixed(digits));
  const minutes = Math.floor(rounded / 60);
  return `${minutes}:${(rounded - 60 * minutes).toFixed(digits).padStart(digits ? digits + 3 : 2, "0")}`;
}

export const day = (moment) =>
  new Date(moment).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
