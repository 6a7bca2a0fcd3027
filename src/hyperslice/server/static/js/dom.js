// Building elements. Text always goes in as text: `prose` is the only place where markup is parsed.

const SVG = "http://www.w3.org/2000/svg";
const passagePolicy = globalThis.trustedTypes?.createPolicy("passage", { createHTML: (html) => html });

function build(element, classes, attributes, children) {
  if (attributes?.constructor !== Object) [attributes, children] = [{}, [attributes, ...children]];
  element.classList.add(...classes.filter(Boolean));
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, ...children);
}

/** Replaces the children. Lists are flattened, and `false`, `null` and "" are left out. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

/** el("p.note", {title: "…", onclick: …}, "text", child). The attributes may be left out. */
export function el(selector, attributes, ...children) {
  const [tag, ...classes] = selector.split(".");
  return build(document.createElement(tag), classes, attributes, children);
}

export function svg(selector, attributes, ...children) {
  const [tag, ...classes] = selector.split(".");
  return build(document.createElementNS(SVG, tag), classes, attributes, children);
}

/** `html` must be a field that the server has sanitised. */
export function prose(html) {
  const element = el("div.prose", { dir: "auto" });
  element.innerHTML = passagePolicy ? passagePolicy.createHTML(html) : html;
  for (const image of element.querySelectorAll("img")) {
    image.addEventListener("error", () => image.replaceWith(image.alt && el("span.faint", `[Image: ${image.alt}]`)));
  }
  for (const table of element.querySelectorAll("table")) {
    const place = document.createTextNode("");
    table.replaceWith(place);
    place.replaceWith(scroller(table));
  }
  return element;
}

/** A table that scrolls sideways by itself, and says so whenever it is too wide. */
export function scroller(table) {
  const area = el("div.scroller", { role: "group", "aria-label": "Table" }, table);
  const cue = el("p.cue", { hidden: true }, "Scroll sideways for more columns →");
  const observer = new ResizeObserver(() => {
    cue.hidden = area.scrollWidth <= area.clientWidth + 1;
    area.tabIndex = cue.hidden ? -1 : 0;
  });
  for (const part of [area, table]) observer.observe(part);
  return el("div.table", cue, area);
}

/** A link to another site, in a new tab. Anything but a web address stays plain text. */
export function outLink(selector, url, ...children) {
  return el(selector, { href: /^https?:\/\//.test(url) && url, target: "_blank", rel: "noreferrer" }, ...children);
}

/** A thin bar, filled to a share from 0 to 1. */
export function meter(share) {
  const element = el("span.meter");
  element.style.setProperty("--filled", `${share * 100}%`);
  return element;
}
