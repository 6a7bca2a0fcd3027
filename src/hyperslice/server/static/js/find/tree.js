// The pages of a crawl as a tree, laid out in rings: one ring for each link followed.

import { byPage } from "./passages.js";

const ANSWER_ROOM = 0.045; // the least share of the circle that a page with passages gets

/** Every node has `page`, `parent`, `children`, `depth`, `angle`, `fragments`, and `route` if it led to a passage. */
export function crawlTree(pages, fragments) {
  const found = byPage(fragments);
  const root = { page: null, parent: null, children: [], fragments: [] };
  const nodes = new Map();
  for (const page of pages) {
    const useful = page.status === "read" || page.status === "failed";
    if (useful && !nodes.has(page.url)) nodes.set(page.url, { page, children: [], fragments: found.get(page.url) ?? [] });
  }
  const start = [...nodes.values()].find((node) => node.page.parent === null);
  for (const node of nodes.values()) {
    // A page that a sitemap listed has a parent that is no page: it hangs from the start.
    const parent = node.page.parent === null ? root : (nodes.get(node.page.parent) ?? start ?? root);
    node.parent = ancestry(parent).includes(node) ? root : parent;
    node.parent.children.push(node);
  }
  const centre = root.children.length === 1 ? Object.assign(root.children[0], { parent: null }) : root;
  weigh(centre, 0, Math.max(1, nodes.size * ANSWER_ROOM));
  spread(centre, 0, 2 * Math.PI);
  const answers = [...found.keys()].map((url) => nodes.get(url)).filter(Boolean);
  return { nodes: [...nodes.values()], answers };
}

/** From the centre to the node itself. */
export function ancestry(node) {
  return node ? [...ancestry(node.parent), node] : [];
}

function weigh(node, depth, answerWeight) {
  node.depth = depth;
  const below = node.children.reduce((sum, child) => sum + weigh(child, depth + 1, answerWeight), 0);
  node.route = node.fragments.length > 0 || node.children.some((child) => child.route);
  node.weight = Math.max(below, node.fragments.length ? answerWeight : 1);
  return node.weight;
}

function spread(node, from, width) {
  node.angle = from + width / 2;
  const total = node.children.reduce((sum, child) => sum + child.weight, 0);
  for (const child of node.children) {
    spread(child, from, (width * child.weight) / total);
    from += (width * child.weight) / total;
  }
}
