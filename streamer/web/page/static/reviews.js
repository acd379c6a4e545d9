// An item's reviews in the chosen user's order. A vote is a real event, and reorders them.

import { get, post } from "./api.js";
import { chosen } from "./choice.js";
import { byId, draw, h, notice, panel, stars } from "./dom.js";

const SHOWN = 50;
const box = byId("reviews");

const identity = (review) => JSON.stringify([review.user, review.id]);

async function load() {
  const [item, reader] = [chosen("item"), chosen("user")];
  if (item === null) return null;
  const method = byId("review-method").value;
  const { reviews } = await get("items/{item}/reviews", { item, reader, method, k: SHOWN });
  return { item, reader, reviews };
}

function say(style, ...text) {
  draw(byId("voting"), h(style, text));
}

/** Runs `change`, then slides each review from where it was to where it is. */
async function sliding(change) {
  const rows = () => [...box.querySelectorAll("li")];
  const before = new Map(rows().map((row) => [row.dataset.review, row.offsetTop]));
  const result = await change();
  if (matchMedia("(prefers-reduced-motion: reduce)").matches) return result;
  for (const row of rows()) {
    const shift = before.get(row.dataset.review) - row.offsetTop;
    if (shift) row.animate({ translate: [`0 ${shift}px`, "0 0"] }, { duration: 450, easing: "ease-in-out" });
  }
  return result;
}

async function vote({ item, reader }, review, from, value) {
  try {
    await post("votes", { user: reader, post: review.id, item, value });
  } catch (error) {
    say("span.error", `The vote failed. ${error.message}`);
    return;
  }
  const after = await sliding(update);
  if (!after) return;
  const to = after.reviews.findIndex((each) => identity(each) === identity(review));
  let moved = `moved from place ${from + 1} to ${to + 1}`;
  if (to === from) moved = `stays in place ${from + 1}`;
  if (to < 0) moved = `left the first ${SHOWN}`;
  say("span", `Vote ${value ? "stored" : "withdrawn"}. The review ${moved}.`);
}

function row(data, review, place) {
  const button = (label, value) => h("button.vote", {
    "data-key": identity(review) + label,
    "aria-pressed": review.vote === value,
    click: () => vote(data, review, place, review.vote === value ? 0 : value),
  }, label);
  const own = review.user === data.reader;
  return h("li", { "data-review": identity(review) },
    h("div",
      h("p.text", { dir: "auto" }, review.text),
      h("p.quiet", review.reason),
      h("div.byline",
        h("bdi.quiet", review.user),
        own ? h("span.quiet", "their own") : data.reader !== null && [button("Agree", 1), button("Disagree", -1)])),
    stars(review.stars));
}

function view(data) {
  if (!data) return notice("An item’s reviews will show here.");
  if (!data.reviews.length) return notice("Nobody has written about this item.");
  return h("ol", data.reviews.map((review, place) => row(data, review, place)));
}

const update = panel(box, load, view);

export async function showReviews() {
  const data = await update();
  box.scrollTop = 0;
  if (!data?.reviews.length) say("span");
  else if (data.reader === null) say("span", "Pick a user to vote as.");
  else say("span", "In the order that suits ", h("bdi", data.reader), ". A vote is stored as theirs.");
}

byId("review-method").addEventListener("change", showReviews);
