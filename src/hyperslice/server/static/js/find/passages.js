// Passages as a ranked list, or gathered by page.

import { el, fill, outLink, prose } from "../dom.js";
import { copy } from "../export.js";
import { iconButton } from "../icons.js";
import { count, repeats, shortAddress } from "../wording.js";
import { keyOf } from "./search.js";

const LONG = 4000; // characters beyond which a passage in the list is folded
const BATCH = 100; // an exact slice of a large site may have thousands of passages
const REASONS = 6;
const EASE = { duration: 320, easing: "cubic-bezier(.2, .7, .2, 1)" };

export function placeBadge(place) {
  return el(`span.number.${place === 1 ? "best" : ""}`, place);
}

/** Cards keep their identity from one update to the next, so they glide to their new places and keep the focus. */
class Cards {
  #list = el("ol.stack");
  #more = el("button", { onclick: () => this.#showMore() });
  #cards = new Map();
  #limit = BATCH;
  #items = [];
  element = el("div.stack", this.#list, this.#more);

  /** Each item has a `key`, a `version` that changes when it must be drawn anew, `draw` and perhaps `renumber`. */
  show(items) {
    this.#items = items;
    const before = new Map([...this.#cards.values()].map(({ node }) => [node, node.offsetTop]));
    const cards = new Map(items.slice(0, this.#limit).map((item) => [item.key, this.#card(item)]));
    for (const [key, { node }] of this.#cards) if (!cards.has(key)) node.remove();
    this.#cards = cards;
    const nodes = [...cards.values()].map(({ node }) => node);
    nodes.forEach((node, at) => {
      if (this.#list.children[at] !== node) this.#list.insertBefore(node, this.#list.children[at] ?? null);
    });
    this.#more.hidden = items.length <= this.#limit;
    this.#more.textContent = `Show more (${items.length - this.#limit} left)`;
    if (!matchMedia("(prefers-reduced-motion: reduce)").matches) glide(nodes, before);
  }

  #card(item) {
    const card = this.#cards.get(item.key) ?? { node: el(`li.card.${item.kind}`) };
    if (card.version !== item.version) fill(card.node, item.draw());
    card.version = item.version;
    item.renumber?.(card.node);
    return card;
  }

  #showMore() {
    const shown = this.#limit;
    this.#limit += BATCH;
    this.show(this.#items);
    Object.assign(this.#list.children[shown], { tabIndex: -1 }).focus();
  }
}

function glide(nodes, before) {
  const shifts = nodes.map((node) => (before.has(node) ? before.get(node) - node.offsetTop : null));
  nodes.forEach((node, at) => {
    if (shifts[at] === null) node.animate({ opacity: [0, 1], translate: ["0 8px", "0 0"] }, EASE);
    else if (shifts[at]) node.animate({ translate: [`0 ${shifts[at]}px`, "0 0"] }, { ...EASE, composite: "add" });
  });
}

export class ListView extends Cards {
  update(search) {
    const seen = new Map(); // a long paragraph, or one term's definition, may give several passages at one position
    const unique = (key) => `${key} ${seen.set(key, (seen.get(key) ?? 0) + 1).get(key)}`;
    this.show(
      search.fragments.map((fragment, at) => ({
        kind: "passage",
        key: unique(keyOf(fragment)),
        version: JSON.stringify([fragment.url, fragment.html, fragment.why]),
        draw: () => passageCard(fragment),
        renumber: (node) => node.firstChild.replaceWith(placeBadge(at + 1)),
      })),
    );
  }
}

export class PagesView extends Cards {
  update(search) {
    this.show(
      [...byPage(search.fragments)].map(([page, fragments]) => ({
        kind: "group",
        key: page,
        version: JSON.stringify(fragments.map(({ place, html }) => [place, html])),
        draw: () => pageCard(fragments),
      })),
    );
  }
}

/** The fragments of each page, each with its `place` in the ranking. The page with the best one comes first. */
export function byPage(fragments) {
  const pages = new Map();
  fragments.forEach((fragment, at) => {
    if (!pages.has(fragment.page)) pages.set(fragment.page, []);
    pages.get(fragment.page).push({ ...fragment, place: at + 1 });
  });
  return pages;
}

function repeatsTitle({ title, headings }) {
  return headings.length > 0 && repeats(title, headings[0]);
}

function passageCard(fragment) {
  const trail = (repeatsTitle(fragment) ? fragment.headings : [fragment.title, ...fragment.headings]).filter(Boolean);
  const steps = trail.slice(0, -1).map((step) => el("span.step", step));
  const quote = `${fragment.markdown}\n\n<${fragment.url}>\n`;
  return [
    el("span.number"),
    el(
      "header",
      el("h2", { dir: "auto" }, outLink("a", fragment.url, steps, trail.at(-1) ?? shortAddress(fragment.page))),
      el("span.address.clip", shortAddress(fragment.url)),
    ),
    iconButton("copy", "Copy this passage", () => copy(quote, "Copied, with its link")),
    passageBody(fragment),
    fragment.why && reasons(fragment),
  ];
}

function passageBody(fragment) {
  const body = el("div.body", prose(fragment.html));
  if (fragment.text.length > LONG) {
    const toggle = (event) => {
      event.target.textContent = body.classList.toggle("long") ? "Show all" : "Show less";
    };
    body.classList.add("long");
    body.append(el("button", { onclick: toggle }, "Show all"));
  }
  return body;
}

function reasons({ score, why }) {
  const weightiest = Object.entries(why).sort(([, a], [, b]) => Math.abs(b) - Math.abs(a)).slice(0, REASONS);
  const chips = weightiest.map(([name, value]) => el("li", `${name} ${value < 0 ? "" : "+"}${value.toFixed(1)}`));
  return el("ul.chips.why", el("li", el("strong", `score ${score.toFixed(1)}`)), chips);
}

function pageCard(fragments) {
  const { page, title } = fragments[0];
  const parts = [];
  let trail = [];
  for (const fragment of fragments.toSorted((a, b) => a.position - b.position)) {
    const headings = fragment.headings.slice(repeatsTitle(fragment) ? 1 : 0);
    const firstNew = headings.findIndex((heading, level) => heading !== trail[level]);
    for (let level = firstNew; level >= 0 && level < headings.length; level++) {
      parts.push(el(`h${Math.min(level + 3, 6)}`, { dir: "auto" }, headings[level]));
    }
    trail = headings;
    const spot = outLink(`a.number.${fragment.place === 1 ? "best" : ""}`, fragment.url, fragment.place);
    spot.title = spot.ariaLabel = `Open passage ${fragment.place} on its page`;
    parts.push(el("div.part", spot, prose(fragment.html)));
  }
  const name = el("h2", { dir: "auto" }, outLink("a", page, title || shortAddress(page)));
  return [
    el(
      "header",
      el("div", name, el("span.address.clip", shortAddress(page))),
      el("span.faint", count(fragments.length, "passage")),
    ),
    el("div.parts", parts),
  ];
}
