// Draws the passages of a search. Pages' text is only ever put into text nodes.

import { isWeb } from "./tab.js";

const SHOWN_CHARACTERS = 360;
const LEAD_IN = 90;

function make(tag, className, ...content) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...content);
  return element;
}

/** The stretch of a passage that has the most matches, with them marked. Offsets count code points. */
function excerpt({ text, highlights }) {
  const characters = [...text];
  const within = (from) => highlights.filter(([start, end]) => start >= from && end <= from + SHOWN_CHARACTERS);
  const starts = highlights.map(([start]) => {
    const space = characters.indexOf(" ", Math.max(0, start - LEAD_IN));
    return space >= 0 && space < start ? space + 1 : start;
  });
  let at = starts.reduce((best, from) => (within(from).length > within(best).length ? from : best), 0);
  const last = at + SHOWN_CHARACTERS;
  const nodes = [at ? "… " : ""];
  for (const [start, end] of within(at)) {
    if (start < at) continue;
    nodes.push(characters.slice(at, start).join(""), make("mark", "", characters.slice(start, end).join("")));
    at = end;
  }
  const rest = characters.slice(at, last).join("");
  nodes.push(last < characters.length ? `${rest.replace(/\s\S*$/, "")} …` : rest);
  return nodes;
}

export function resultItem(fragment) {
  const title = fragment.title || fragment.page;
  const trail = fragment.headings.filter((heading) => heading !== title).join(" › ");
  const link = make("a", "", title);
  if (isWeb(fragment.url)) Object.assign(link, { href: fragment.marked_url ?? fragment.url, target: "_blank", rel: "noreferrer" });
  const item = make("li", "", link, trail && make("div", "trail", trail), make("p", "", ...excerpt(fragment)));
  item.title = fragment.page;
  item.dir = "auto";
  return item;
}
