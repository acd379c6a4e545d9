// What the pages add to plain links and forms: answers as one types, and votes that move nothing.

import { ask, keepLive, refresh, say } from "./live.js";

const TYPING_MS = 200;

let typing;
document.addEventListener("input", ({ target: { form } }) => {
  if (!form?.matches("[data-as-typed]")) return;
  clearTimeout(typing);
  typing = setTimeout(ask, TYPING_MS, form);
});

addEventListener("pageshow", () => {
  const box = document.querySelector("[data-as-typed] textarea");
  if (box && box.value !== box.defaultValue) ask(box.form); // Back restored a text that the address lacks
});

async function vote(button) {
  const group = button.parentElement;
  const value = button.ariaPressed === "true" ? "0" : button.value;
  const response = await fetch(`${group.dataset.vote}&value=${value}`, {
    method: "POST",
    headers: { "X-Requested-With": "page" },
    signal: AbortSignal.timeout(15_000),
  }).catch(() => null);
  if (!response?.ok) {
    const problem = await response?.json().catch(() => null);
    return say(`The vote failed: ${problem?.error ?? "the server does not answer"}`);
  }
  for (const each of group.children) each.ariaPressed = each.value === value;
  const reader = document.querySelector("#reader bdi").textContent;
  say(value === "0" ? "Vote withdrawn." : `Voted as ${reader}. Press again to withdraw.`);
  refresh();
}

let votes = Promise.resolve(); // one at a time, so that they are stored in the order of the presses
document.addEventListener("click", ({ target, detail }) => {
  const button = target.closest("[data-vote] button");
  if (button && detail < 2) {
    button.focus({ preventScroll: true }); // holds the list still; Safari does not focus a clicked button
    votes = votes.then(() => vote(button));
  }
  const fold = target.closest("details[open] summary");
  if (fold) requestAnimationFrame(() => fold.scrollIntoView({ block: "nearest" }));
});

keepLive();
