// Keeps each `data-live` region up to date by loading the page again. A region in use waits, and a notice says so.

const EVERY_MS = 2000;
const SAYING_MS = 4000;
const LONGEST_QUERY = 4000; // a proxy such as nginx refuses an address of over 8 kB

const badge = document.querySelector("#connection");
const notice = document.querySelector("#notice p");
const [message, showButton] = notice.children;
const main = document.querySelector("main");

const regionsOf = (root) => [...root.querySelectorAll("[data-live]")];
const layoutOf = (root) => regionsOf(root).map((region) => region.id).join();
const sources = new WeakMap(regionsOf(main).map((region) => [region, region.innerHTML]));
let answeredAt = new Date();
let newest = 0;
let isTyped = false;
let posted = null; // what was typed, as JSON, if it does not fit in the address
let state = { text: "", canShow: false };
let saying = null;

/** XMLHttpRequest parses a page without running or loading anything in it. */
function load() {
  return new Promise((resolve) => {
    const request = new XMLHttpRequest();
    request.open(posted ? "POST" : "GET", location.href);
    if (posted) request.setRequestHeader("Content-Type", "application/json");
    Object.assign(request, { responseType: "document", timeout: 10_000, onloadend: () => resolve(request) });
    request.send(posted);
  });
}

/** The elements that a person points at, has focused, or has selected. */
function inUse() {
  const selection = getSelection();
  const pointed = [...main.querySelectorAll(".card :hover, .card:hover, a:hover")].at(-1);
  const selected = selection.isCollapsed ? null : selection.anchorNode.parentElement;
  return [pointed, document.activeElement, selected].filter((each) => each && each !== main && main.contains(each));
}

/** Gives `region` the content of `fresh`, unless that would redraw or move one of `held`. */
function replace(region, fresh, held) {
  if (held.some((each) => region.contains(each))) return false;
  const places = () => held.map((each) => Math.round(each.getBoundingClientRect().top)).join();
  const [before, old, source] = [places(), [...region.childNodes], fresh.innerHTML];
  const unfolded = [...region.querySelectorAll("details[open]")].map((each) => each.id);
  for (const each of fresh.querySelectorAll("details")) each.open = unfolded.includes(each.id);
  for (const each of regionsOf(fresh)) sources.set(each, each.innerHTML);
  region.replaceChildren(...fresh.childNodes);
  if (places() !== before) {
    region.replaceChildren(...old);
    return false;
  }
  sources.set(region, source);
  return true;
}

/** Returns the regions that had to wait. What was typed is answered at once. */
function update(fresh, held, typed) {
  if (layoutOf(fresh) !== layoutOf(main)) return replace(main, fresh, held) ? [] : [main];
  const answer = typed && main.querySelector("[data-answer]");
  const news = regionsOf(fresh);
  return regionsOf(main).filter(
    (region, at) => sources.get(region) !== news[at].innerHTML && !replace(region, news[at], region === answer ? [] : held),
  );
}

function showNotice() {
  const text = saying?.text ?? state.text;
  if (message.textContent !== text) message.textContent = text;
  notice.hidden = !text;
  showButton.hidden = !state.canShow;
}

function show(name, text = "", canShow = false) {
  badge.textContent = document.body.dataset.state = name;
  state = { text, canShow };
  showNotice();
}

export function say(text) {
  clearTimeout(saying?.timer);
  saying = { text, timer: setTimeout(() => showNotice((saying = null)), SAYING_MS) };
  showNotice();
}

function showSite() {
  for (const each of main.querySelectorAll("[data-site]:empty")) each.textContent = new URL(".", location).href;
}

export async function refresh({ typed = false, now = false } = {}) {
  const mine = ++newest;
  isTyped ||= typed;
  const { status, response } = await load();
  if (mine !== newest) return;
  const fresh = response?.querySelector("main[data-view]");
  const since = `This is the page as of ${answeredAt.toLocaleTimeString()}.`;
  if (status === 401) return show("Signed out", `Reload to sign in again. ${since}`);
  if (!fresh) return show("Offline", `The server ${status ? `answered ${status}` : "does not answer"}. ${since}`);
  answeredAt = new Date();
  document.title = response.title;
  const waiting = update(fresh, now ? [] : inUse(), isTyped);
  isTyped = false;
  showSite();
  const matters = waiting.some((region) => region.dataset.live !== "quietly");
  show(waiting.length ? "Paused" : "Live", matters ? "There are changes." : "", matters);
}

/** Shows the answer to what a form holds, and makes that the address. */
export function ask(form) {
  const query = new URLSearchParams(new FormData(form));
  posted = `${query}`.length > LONGEST_QUERY ? JSON.stringify(Object.fromEntries(query)) : null;
  if (posted) query.delete("text");
  history.replaceState(null, "", `?${query}`);
  refresh({ typed: true });
}

export async function keepLive() {
  showButton.onclick = () => refresh({ now: true });
  document.onvisibilitychange = () => document.hidden || refresh();
  showSite();
  show("Live");
  while (regionsOf(main).length) {
    await new Promise((resolve) => setTimeout(resolve, EVERY_MS));
    if (!document.hidden) await refresh();
  }
  show("");
}
