// Type a text; see its terms, stars and confidence.

import { post } from "./api.js";
import { byId, count, h, notice, panel, stars } from "./dom.js";

const TERMS_SHOWN = 40;

const figure = (name, value) => h("div", h("p.quiet", name), h("p.figure", value));

function chip({ term, polarity, negated }) {
  const [style, sign] = polarity > 0 ? ["span.term", "+ "] : ["span.term.negative", "− "];
  return h(style, sign, h("bdi", term), negated && " (negated)");
}

function view(score) {
  if (!score) return notice("Its stars, confidence and polarity terms will show here.");
  const hidden = score.terms.length - TERMS_SHOWN;
  return [
    ...(score.read ? [] : [notice("Not read: the converter found nothing to go on, so this counts as no opinion.")]),
    h("div.figures",
      figure("Rating", stars(score.stars)),
      figure("Confidence", score.confidence.toFixed(2)),
      figure("Term density", score.ptd.toFixed(2))),
    h("div.chips", score.terms.slice(0, TERMS_SHOWN).map(chip), hidden > 0 && `and ${hidden} more`),
    h("p.quiet", `${count(score.ptc, "polarity term")} in ${count(score.words, "word")}.`,
      score.ptc > 0 && ` The density is one side’s lead, ${score.dpl}, over the words.`),
  ];
}

async function load() {
  const text = byId("text").value;
  return text.trim() ? post("score", { text }) : null;
}

export const showScore = panel(byId("score"), load, view);

let pause;
byId("text").addEventListener("input", () => {
  clearTimeout(pause);
  pause = setTimeout(showScore, 120);
});
