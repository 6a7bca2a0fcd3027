// Line icons on a grid of 20.

import { el, svg } from "./dom.js";

const PATHS = {
  alert: "M10 3 18 16.5H2zM10 8.5v3.3M10 14.2v.1",
  check: "m4 10.5 4 4 8-9",
  clock: "M10 2.5a7.5 7.5 0 1 0 .01 0zM10 6v4l2.5 2",
  close: "m5 5 10 10M15 5 5 15",
  copy: "M7.5 7.5H17V17H7.5zM12.5 4.5V3H3v9.5h1.5",
  download: "M10 3v10M6 9l4 4 4-4M4 17h12",
  info: "M10 2.5a7.5 7.5 0 1 0 .01 0zM10 9.5V14M10 6.5v.1",
  link: "m8 12 4-4M9 5.5l1.3-1.3a3.9 3.9 0 0 1 5.5 5.5L14.5 11M11 14.5l-1.3 1.3a3.9 3.9 0 0 1-5.5-5.5L5.5 9",
  list: "M7.5 5H17M7.5 10H17M7.5 15H17M3.5 5h.1M3.5 10h.1M3.5 15h.1",
  lock: "M4.5 9h11v8h-11zM7 9V6a3 3 0 0 1 6 0v3",
  map: "M4.5 8a2 2 0 1 0 .01 0zM15.5 2.5a2 2 0 1 0 .01 0zM15.5 13.5a2 2 0 1 0 .01 0zM6.5 9l7-3.5M6.5 11l7 3.5",
  page: "M4.5 2.5h7l4 4v11h-11zM7.5 10h5M7.5 13.5h5",
  person: "M10 3a3.2 3.2 0 1 0 .01 0zM3.5 17a6.7 5.5 0 0 1 13 0",
  search: "M9 3a6 6 0 1 0 .01 0zM13.5 13.5 17.5 17.5",
  share: "M10 12.5V3M6.5 6.5 10 3l3.5 3.5M4 11v6h12v-6",
  sliders: "M3 6h8M15 6h2M13 4a2 2 0 1 0 .01 0zM3 14h2M9 14h8M7 12a2 2 0 1 0 .01 0z",
  stop: "M5.5 5.5h9v9h-9z",
  theme: "M16.8 11.8A7.2 7.2 0 1 1 8.2 3.2a6 6 0 0 0 8.6 8.6z",
};

export function icon(name) {
  return svg("svg.icon", { viewBox: "0 0 20 20", "aria-hidden": "true" }, svg("path", { d: PATHS[name] }));
}

export function iconButton(name, label, onclick) {
  return el("button.ghost.square", { type: "button", title: label, "aria-label": label, onclick }, icon(name));
}

/** Gives each element with `data-icon` its icon. */
export function placeIcons() {
  for (const element of document.querySelectorAll("[data-icon]")) element.prepend(icon(element.dataset.icon));
}
