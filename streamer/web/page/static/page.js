// Starts the page, keeps it current, and asks for the API key when the server does.

import { forgetKey, hasKey, keepKey } from "./api.js";
import { onChoice, suggest } from "./choice.js";
import { byId } from "./dom.js";
import { showList } from "./list.js";
import { measure } from "./live.js";
import { showReviews } from "./reviews.js";
import { showScore } from "./scoring.js";

const TICKS_PER_LIST = 3;
let liveTicks = 0;

function report(text, failing) {
  const badge = byId("connection");
  if (badge.textContent !== text) badge.textContent = text; // or a screen reader would repeat it
  badge.classList.toggle("error", failing);
  liveTicks = failing ? 0 : liveTicks + 1;
}

function setLocked(locked) {
  byId("unlock").hidden = !locked;
  document.querySelector("main").hidden = locked;
}

function askForKey() {
  byId("key-error").textContent = hasKey() ? "That is not this server’s key." : "";
  forgetKey();
  report("Locked", true);
  setLocked(true);
  byId("key").focus();
}

async function refresh() {
  const ready = await measure();
  setLocked(false);
  if (!ready) return report("Catching up", true);
  await suggest();
  if (liveTicks % TICKS_PER_LIST === 0) showList();
  if (liveTicks === 0) {
    showScore();
    showReviews();
  }
  return report("Live", false);
}

async function tick() {
  try {
    if (!document.hidden) await refresh();
  } catch (error) {
    if (error.status === 401) return askForKey();
    report(error.message, true);
  }
  return setTimeout(tick, 1000);
}

byId("unlock").addEventListener("submit", (event) => {
  event.preventDefault();
  keepKey(byId("key").value);
  byId("key").value = "";
  byId("unlock").hidden = true;
  tick();
});
onChoice(showList);
onChoice(showReviews);
tick();
