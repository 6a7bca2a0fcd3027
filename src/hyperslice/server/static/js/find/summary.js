// The line above the results: a countdown while the search runs, then its verdict.

import { el, fill, svg } from "../dom.js";
import { icon } from "../icons.js";
import { ago, count, shortAddress } from "../wording.js";

const ENDINGS = { time: "time ran out", max_pages: "page limit reached", interrupted: "stopped", certain: "the answer had settled" };
const VERDICTS = {
  strong: () => el("span.pill", icon("check"), "Strong match"),
  weak: () => el("span.pill.warn", "Weak match"),
  none: () => el("span.pill.warn", "No good match"),
};

/** Draws the countdown. Returns the function that brings it up to date. */
export function showCountdown(element, search) {
  const circle = () => svg("circle", { cx: 16, cy: 16, r: 14, pathLength: 1 });
  const [arc, seconds, text] = [circle(), el("span"), el("span.clip")];
  const dial = svg("svg", { viewBox: "0 0 32 32", "aria-hidden": "true" }, circle(), arc);
  fill(element, el("span.countdown", { role: "timer", "aria-label": "Seconds left" }, dial, seconds), text);
  return () => {
    const left = Math.max(0, search.seconds - (performance.now() - search.began) / 1000);
    const read = search.read;
    const last = read.at(-1);
    arc.setAttribute("stroke-dasharray", `${left / search.seconds} 1`);
    seconds.textContent = Math.ceil(left);
    const lastName = last && (last.title || shortAddress(last.url));
    fill(text, last ? [el("strong", `${count(read.length, "page")} read`), ` · ${lastName}`] : "Opening the site…");
  };
}

export function showVerdict(element, search) {
  const { fragments } = search;
  const { match, seconds, stopped } = search.result;
  const time = `${Math.max(0.1, seconds).toFixed(1)} s`;
  const kept = fragments.map((fragment) => fragment.indexed).filter(Boolean).sort();
  const origin = `${kept.length < fragments.length ? kept.length : "all"} from the kept copy, checked ${kept[0] && ago(kept[0])}`;
  const read = search.read.filter((page) => !fragments.some((one) => one.indexed && one.page === page.url)).length;
  const details = [read || !kept.length ? `${count(read, "page")} read in ${time}` : time, kept.length > 0 && origin, ENDINGS[stopped]].filter(Boolean);
  fill(
    element,
    fragments.length > 0 && !search.exact && VERDICTS[match](),
    el("span", el("strong", count(fragments.length, "passage")), details.map((detail) => ` · ${detail}`)),
  );
}
