// The tiles: this worker's throughput and latency over the last few seconds.

import { metricsText } from "./api.js";
import { byId, count, draw, h } from "./dom.js";
import { Reading, quantile, rate } from "./metrics.js";

const WINDOW = 10;
const HISTORY = 30;
const SVG = "http://www.w3.org/2000/svg";

const rounded = (value) => value.toLocaleString("en", { maximumSignificantDigits: value < 100 ? 2 : 3 });

function duration(seconds) {
  if (seconds < 1e-3) return `${rounded(seconds * 1e6)}\u00a0µs`;
  return seconds < 1 ? `${rounded(seconds * 1e3)}\u00a0ms` : `${rounded(seconds)}\u00a0s`;
}

const latency = (name) => (before, after) => {
  const [median, tail] = [0.5, 0.99].map((share) => quantile(before, after, name, share));
  if (median === null) return { value: null, figure: "–", note: "none just now" };
  return { value: median, figure: duration(median), note: `median; 99% in ${duration(tail)}` };
};

function throughput(before, after) {
  const [accepted, refused] = ["accepted", "refused"].map((outcome) => rate(before, after, "events_total", { outcome }));
  if (accepted === null) return { value: null, figure: "–", note: "measuring" };
  return { value: accepted, figure: rounded(accepted), note: refused ? `and ${rounded(refused)} refused` : "none refused" };
}

const tiles = [
  ["Events a second", throughput],
  ["Scoring a review", latency("scoring_seconds")],
  ["Until reads see it", latency("applied_seconds")],
  ["Answering a request", latency("request_seconds")],
].map(([title, measure]) => ({ title, measure, history: [] }));

let readings = [];

function sparkline(values) {
  const top = 1.15 * Math.max(...values) || 1;
  const steps = values.map((value, at) => {
    if (value === null) return "";
    const move = at && values[at - 1] !== null ? "L" : "M";
    return `${move}${HISTORY - values.length + at} ${1 - value / top}`;
  });
  const svg = document.createElementNS(SVG, "svg");
  svg.setAttribute("viewBox", `0 0 ${HISTORY - 1} 1`);
  svg.setAttribute("preserveAspectRatio", "none");
  svg.setAttribute("aria-hidden", "true");
  svg.appendChild(document.createElementNS(SVG, "path")).setAttribute("d", steps.join(""));
  return svg;
}

/** Reads the metrics once more and redraws. Resolves to whether the worker is ready. */
export async function measure() {
  const now = new Reading(await metricsText(), performance.now() / 1000);
  const restarted = ["events_total", "requests_total"].some((name) => readings.at(-1)?.sum(name) > now.sum(name));
  readings = [...(restarted ? [] : readings.slice(-WINDOW)), now];
  draw(byId("tiles"), tiles.map((tile) => {
    const { value, figure, note } = tile.measure(readings[0], now);
    tile.history = [...tile.history, value].slice(-HISTORY);
    return h("div.card", h("h2", tile.title), h("p.figure", figure), h("p.quiet", note), sparkline(tile.history));
  }));
  const held = ["user", "item", "rating"].map((noun) => count(now.sum("state_size", { of: `${noun}s` }), noun));
  byId("totals").textContent = held.join(" · ");
  return now.sum("ready") > 0;
}
