// The map of the crawl: every page that was read, and the links that led to passages.

import { el, fill, outLink, svg } from "../dom.js";
import { count, plainly, shortAddress, shorten } from "../wording.js";
import { placeBadge } from "./passages.js";
import { ancestry, crawlTree } from "./tree.js";

const LABEL = { letters: 24, letterWidth: 6.8, height: 15 };
const ROOMY = 480; // a narrower map names only its best pages
const KEYS = { answer: "Has passages", route: "Led to one", read: "Read", failed: "Could not be read" };

export class MapView {
  #picture = svg("svg", { role: "img", "aria-label": "The pages that were read, in rings around the first" });
  #routes = el("div.routes");
  #shapes = new Map();
  element = el(
    "div.card.map",
    el("figure", this.#picture, el("figcaption", Object.entries(KEYS).map(([key, text]) => el(`span.key.${key}`, text)))),
    this.#routes,
  );

  update(search) {
    const { nodes, answers } = crawlTree(search.pages, search.fragments);
    nameNodes(nodes);
    this.#draw(nodes, answers);
    fill(
      this.#routes,
      el("h2.label", "The way to each answer"),
      answers.length ? el("ol", answers.map((node) => this.#route(node))) : el("p.faint", "No page has a passage."),
    );
  }

  #draw(nodes, answers) {
    // One unit is about one pixel, so that labels stay legible on a phone.
    const width = Math.min(620, Math.max(320, this.#picture.getBoundingClientRect().width));
    const height = Math.min(width, 500);
    const deepest = Math.max(1, ...nodes.map((node) => node.depth));
    const radius = (depth) => (height / 2 - 34) * (depth / deepest) ** 0.8;
    for (const node of nodes) [node.x, node.y] = polar(node.angle, radius(node.depth));

    this.#shapes = new Map(nodes.map((node) => [node, { link: linkTo(node, radius), dot: this.#dot(node) }]));
    const routes = nodes.filter((node) => node.route);
    const taken = routes.map((node) => ({ x: node.x, y: node.y, width: 24, height: 24 }));
    const labelled = width < ROOMY ? answers.slice(0, 3) : [nodes.find((node) => !node.depth), ...answers, ...routes];
    for (const node of new Set(labelled.filter(Boolean))) {
      this.#shapes.get(node).dot.append(label(node, taken, width) ?? "");
    }
    const routesLast = [...nodes.filter((node) => !node.route), ...routes].map((node) => this.#shapes.get(node));
    this.#picture.setAttribute("viewBox", `${-width / 2} ${-height / 2} ${width} ${height}`);
    fill(
      this.#picture,
      Array.from({ length: deepest }, (_, ring) => svg("circle.ring", { r: radius(ring + 1) })),
      routesLast.map(({ link }) => link),
      routesLast.map(({ dot }) => dot),
    );
  }

  #dot(node) {
    const { page, fragments, route, x, y } = node;
    const kind = fragments.length ? "answer" : route ? "route" : page.status;
    const details = [page.title, shortAddress(page.url), page.error && plainly(page.error), page.why].filter(Boolean);
    const url = fragments[0]?.url ?? page.url;
    return svg(
      `a.node.${kind}`,
      { href: /^https?:/.test(url) && url, target: "_blank", rel: "noreferrer", tabindex: -1 },
      svg("title", details.join("\n")),
      svg("circle", { cx: x, cy: y, r: { answer: 12, route: 6 }[kind] ?? 4.5, ...(route && this.#lighting(node)) }),
      fragments.length > 0 && svg("text.place", { x, y, "pointer-events": "none" }, fragments[0].place),
    );
  }

  #route(node) {
    const between = ancestry(node.parent).filter((step) => step.page?.parent);
    const way = between.map((step) => shorten(step.name, 32));
    const near = node.page.parent === null ? "the start page" : "linked from the start";
    return el(
      "li",
      this.#lighting(node),
      placeBadge(node.fragments[0].place),
      el(
        "div",
        outLink("a", node.fragments[0].url, node.name),
        el("p.faint", `${count(node.fragments.length, "passage")} · ${way.length ? `via ${way.join(" › ")}` : near}`),
      ),
    );
  }

  /** Listeners that pick out the way to a node. */
  #lighting(node) {
    const light = (on) => () => {
      for (const step of ancestry(node)) {
        for (const shape of Object.values(this.#shapes.get(step) ?? {})) shape?.classList.toggle("lit", on);
      }
    };
    return { onmouseenter: light(true), onmouseleave: light(false), onfocusin: light(true), onfocusout: light(false) };
  }
}

function polar(angle, radius) {
  return [radius * Math.sin(angle), -radius * Math.cos(angle)];
}

function linkTo(node, radius) {
  const { parent } = node;
  if (!parent) return null;
  const middle = (radius(parent.depth) + radius(node.depth)) / 2;
  const d = parent.depth
    ? `M${parent.x},${parent.y} C${polar(parent.angle, middle)} ${polar(node.angle, middle)} ${node.x},${node.y}`
    : `M0,0 L${node.x},${node.y}`;
  return svg(`path.link.${node.route ? "route" : ""}`, { d });
}

/** Names each node by its title, less the parts that most titles share, such as the site's name. */
function nameNodes(nodes) {
  const partsOf = (node) => node.page.title.split(/\s+[|·•–—-]\s+/).filter(Boolean);
  const uses = new Map();
  for (const part of nodes.flatMap(partsOf)) uses.set(part, (uses.get(part) ?? 0) + 1);
  for (const node of nodes) {
    const own = partsOf(node).filter((part) => uses.get(part) <= Math.max(1, nodes.length / 3));
    node.name = own.join(" – ") || partsOf(node)[0] || shortAddress(node.page.url);
  }
}

/** A label beside the node, clear of the boxes already `taken`, or null if there is no room. */
function label(node, taken, pictureWidth) {
  const text = shorten(node.name, LABEL.letters);
  const width = [...text].reduce((sum, letter) => sum + (letter > "\u2e80" ? 2 : 1), 0) * LABEL.letterWidth;
  const [outX, outY] = [node.x < 0 ? -1 : 1, node.y < 0 ? -1 : 1];
  const reach = (pictureWidth - width) / 2;
  const beside = width / 2 + 15;
  const offsets = [[0, 22 * outY], [beside * outX, 0], [0, -22 * outY], [-beside * outX, 0]];
  if (Math.abs(node.x) > Math.abs(node.y)) offsets.unshift(offsets[1]);
  const place = offsets
    .map(([dx, dy]) => ({ x: Math.max(-reach, Math.min(reach, node.x + dx)), y: node.y + dy, width, height: LABEL.height }))
    .find((box) => !taken.some((other) => overlap(box, other)));
  if (!place) return null;
  taken.push(place);
  return svg("text", { x: place.x, y: place.y }, text);
}

function overlap(a, b) {
  return Math.abs(a.x - b.x) < (a.width + b.width) / 2 && Math.abs(a.y - b.y) < (a.height + b.height) / 2;
}
