// Building the page. Strings only ever become text nodes.

export const byId = (id) => document.getElementById(id);

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

/** An element. `tag` may carry classes, as in "p.quiet"; an attribute that is a function is a listener. */
export function h(tag, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = document.createElement(name);
  if (classes.length) element.className = classes.join(" ");
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [key, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(key, value);
    else element.setAttribute(key, value);
  }
  element.append(...present(children));
  return element;
}

/** Replaces a box's content. The keyboard stays on the control with the same `data-key`. */
export function draw(box, ...children) {
  const focused = box.contains(document.activeElement) && document.activeElement.dataset.key;
  box.replaceChildren(...present(children));
  if (!focused) return;
  const controls = [...box.querySelectorAll("[data-key]")];
  (controls.find((each) => each.dataset.key === focused) ?? controls[0])?.focus({ preventScroll: true });
}

/**
 * A box that shows what `load` returns, through `view`, or else why it failed.
 * The result updates it, and resolves to the data, or to nothing if it failed or a later update overtook it.
 */
export function panel(box, load, view) {
  let latest = 0;
  let shown;
  return async () => {
    const turn = ++latest;
    const { data, error } = await load().then((data) => ({ data }), (error) => ({ error }));
    if (turn !== latest) return undefined;
    const content = JSON.stringify([data, error?.message]);
    if (content !== shown) draw(box, error ? h("p.notice.error", { role: "alert" }, error.message) : view(data));
    shown = content;
    return data;
  };
}

export function table(headings, rows) {
  return h("table",
    h("thead", h("tr", headings.map((heading) => h("th", { scope: "col" }, heading)))),
    h("tbody", rows.map((cells) => h("tr", cells.map((cell) => h("td", cell))))));
}

export const notice = (...text) => h("p.notice", text);
export const stars = (value) => h("span.stars", value.toFixed(1));
export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
export const link = (key, id, open) => h("button.link", { "data-key": key + id, click: () => open(id) }, h("bdi", id));
