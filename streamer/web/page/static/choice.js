// The chosen user and item. They are kept in the address, so a view can be reloaded or shared.

import { get } from "./api.js";
import { byId, draw, h } from "./dom.js";

const KINDS = ["user", "item"];
const listeners = [];
let sample = { users: [], items: [] };

export const chosen = (kind) => new URLSearchParams(location.hash.slice(1)).get(kind);
export const onChoice = (listener) => listeners.push(listener);

function drawChips() {
  for (const kind of KINDS) {
    draw(byId(`some-${kind}s`), sample[`${kind}s`].map((id) =>
      h("button", { "data-key": id, "aria-pressed": id === chosen(kind), click: () => choose(kind, id) }, h("bdi", id))));
  }
}

function announce(kinds) {
  for (const kind of kinds) byId(kind).value = chosen(kind) ?? "";
  drawChips();
  for (const listener of listeners) listener();
}

export function choose(kind, id) {
  const address = new URLSearchParams(location.hash.slice(1));
  address.set(kind, id);
  history.replaceState(null, "", `#${address}`);
  announce([kind]);
}

/** Fetches some ids to pick from, unless there are some, and starts with the first of them. */
export async function suggest() {
  if (sample.users.length) return;
  sample = await get("sample", { k: 5 });
  for (const kind of KINDS) {
    const [first] = sample[`${kind}s`];
    if (chosen(kind) === null && first !== undefined) choose(kind, first);
  }
  drawChips();
}

addEventListener("hashchange", () => announce(KINDS));
for (const kind of KINDS) {
  byId(kind).value = chosen(kind) ?? "";
  byId(`pick-${kind}`).addEventListener("submit", (event) => {
    event.preventDefault();
    choose(kind, byId(kind).value);
  });
}
