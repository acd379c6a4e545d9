// A user's list, the reason for each entry, and their neighbours.

import { get } from "./api.js";
import { choose, chosen } from "./choice.js";
import { byId, count, h, link, notice, panel, stars, table } from "./dom.js";

const ITEMS = 6;
const NEIGHBORS = 5;
const FALLBACKS = { trending: "Trending now", popular: "Popular with everyone" };

async function load() {
  const [user, method] = [chosen("user"), byId("list-method").value];
  if (user === null) return null;
  const [{ items }, { neighbors }, profile] = await Promise.all([
    get("users/{user}/recommendations", { user, method, k: ITEMS }),
    get("users/{user}/neighbors", { user, method }),
    get("users/{user}", { user }).catch((error) => (error.status === 404 ? null : Promise.reject(error))),
  ]);
  return { items, neighbors, profile };
}

function summary(profile) {
  if (!profile) return "Nothing is stored of this user, so they get what everyone new gets.";
  const mean = profile.mean === null ? "" : `, with a weighted mean of ${profile.mean.toFixed(1)}`;
  return `Rated ${count(profile.count, "item")}${mean}. Each entry shows its predicted stars.`;
}

function reason({ source, because }) {
  if (source !== "neighbors") return FALLBACKS[source] ?? source;
  return [
    `From ${count(because.neighbors, "neighbour")}`,
    because.friends > 0 && ` (${count(because.friends, "friend")})`,
    because.items.map((item, at) => [at ? ", " : ", through ", h("bdi", item)]),
  ];
}

function openItem(item) {
  choose("item", item);
  byId("item-title").focus();
}

const entry = (each) =>
  h("li",
    h("div", each.title ? [h("bdi", each.title), " "] : false, link("item ", each.item, openItem), h("p.quiet", reason(each))),
    stars(each.stars));

const neighborRow = ({ user, overlap, similarity, tie, weight }) => [
  link("user ", user, (id) => choose("user", id)),
  overlap,
  ...[similarity, tie, weight].map((value) => value.toFixed(2)),
];

function view(data) {
  if (!data) {
    return notice("Nobody has posted yet. Send a review to ", h("code", "POST /v1/posts"), ", or try ",
      h("code", "streamer demo --serve"), ".");
  }
  const { items, neighbors, profile } = data;
  return [
    h("p.quiet", summary(profile)),
    items.length ? h("ol", items.map(entry)) : notice("There is nothing to recommend to this user yet."),
    h("h3", neighbors.length > NEIGHBORS ? `The closest of ${neighbors.length} neighbours` : "Neighbours"),
    neighbors.length
      ? table(["User", "Shared", "Similarity", "Tie", "Weight"], neighbors.slice(0, NEIGHBORS).map(neighborRow))
      : h("p.quiet", "None yet. They come with shared items and interactions."),
  ];
}

export const showList = panel(byId("list"), load, view);

byId("list-method").addEventListener("change", showList);
