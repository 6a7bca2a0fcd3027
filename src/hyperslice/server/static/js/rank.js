// The Rank tab.

import { el, fill, meter, outLink, scroller } from "./dom.js";
import { asJson, download } from "./export.js";
import { FormTab } from "./form-tab.js";
import { icon } from "./icons.js";
import { announce, emptyState, note, waiting } from "./states.js";
import { count, sentence, shortAddress } from "./wording.js";

// In the menu's order. An index that a plug-in adds comes after these, under its own name.
const INDEX_NAMES = {
  difficulty: "Difficulty",
  profile: "My interests",
  flesch: "Flesch ease",
  flesch_kincaid: "Flesch–Kincaid",
  fog: "Gunning fog",
  smog: "SMOG",
  ari: "ARI",
  coleman_liau: "Coleman–Liau",
  szigriszt: "Szigriszt",
  text_ratio: "Share of text",
  media_count: "Media count",
  media_area: "Media area",
  local_links: "Local links",
  external_links: "External links",
  original: "Original order",
};
const ALWAYS_SHOWN = ["difficulty", "flesch"];
const RECORDS = { csv: /(?:"[^"]*"|[^"\n])*\n/g, xml: /<pagina\s[^>]*?(?:\/>|>[^]*?<\/pagina>)/g };

export class RankTab extends FormTab {
  constructor(section, context) {
    super(section, context);
    const { indices, engine } = this.server;
    const menu = this.form.field("by");
    const names = Object.keys({ ...INDEX_NAMES, ...indices }).filter((name) => name in indices);
    fill(menu, names.map((name) => el("option", { value: name }, nameOf(name))));
    if (engine) this.form.field("site").placeholder = `Any, through ${engine}`;
    this.form.element.addEventListener("input", () => {
      section.querySelector("#index-meaning").textContent = indices[menu.value];
      const search = this.form.field("search");
      search.required = !this.form.field("url").value.trim();
      this.form.field("site").required = !engine && (search.required || search.value.trim() !== "");
    });
  }

  async run(parameters, signal) {
    fill(this.results, waiting("Finding and measuring the pages…", () => this.cancel()));
    const { pages, notices, reports } = await this.api.json(`rank?${parameters}&reports=true`, { signal });
    if (!pages.length) {
      fill(this.results, emptyState("search", "Nothing to rank", "The search found no pages. Try other words."));
      announce("Nothing to rank");
      return;
    }
    const by = parameters.get("by");
    const columns = columnsFor(by, pages);
    const summary = el("div.summary");
    let sorted = pages;
    const table = sortableTable(pages, columns, (shown, column, direction) => {
      sorted = shown;
      const isRanking = column === columns[0];
      const valued = pages.filter((page) => (isRanking ? !page.unranked : column.value(page) != null)).length;
      const ways = column.kind === "page" ? ["A to Z", "Z to A"] : ["lowest first", "highest first"];
      const order = isRanking ? `${nameOf(by)}${direction < 0 ? ", reversed" : ""}` : `${column.title}, ${ways[+(direction < 0)]}`;
      const lacking = valued < pages.length && ` · ${pages.length - valued} without a value`;
      fill(summary, el("span", el("strong", count(valued, "page")), ` ordered by ${order}`, lacking));
    });
    const save = (kind) => () => {
      const text = kind === "json" ? asJson(sorted) : reordered(reports[kind], kind, sorted.map((page) => pages.indexOf(page)));
      download(parameters.get("search") ?? "ranking", kind, text);
    };
    const buttons = ["xml", "csv", "json"].map((kind) => el("button", { onclick: save(kind) }, icon("download"), kind.toUpperCase()));
    fill(
      this.results,
      el("div.status", summary, el("div.actions", buttons)),
      notices.map((text) => note(text)),
      el("div.card.ranking", scroller(table)),
    );
    announce(summary.textContent);
  }
}

/** The server's report, with its pages in another order. */
function reordered(report, kind, places) {
  const records = report.match(RECORDS[kind]) ?? [];
  const header = records.length - places.length;
  let next = -header;
  return report.replace(RECORDS[kind], (record) => (next++ < 0 ? record : records[header + places[next - 1]]));
}

function nameOf(index) {
  return INDEX_NAMES[index] ?? index;
}

/** Each column has a `title`, a page's `value` to sort by, and perhaps its own way to `draw` a cell. */
function columnsFor(by, pages) {
  const measure = (name) => ({
    title: nameOf(name),
    value: (page) => (name === "profile" ? page.profile?.score : page.indices?.[name]),
  });
  const chosen = measure(by);
  const top = Math.max(...pages.map((page) => chosen.value(page) ?? 0)) || 1;
  chosen.draw = (page) => {
    const value = chosen.value(page);
    return el("td.chosen", figure(value), value != null && meter(Math.max(0, value / top)));
  };
  return [
    { title: "#", value: (page) => page.rank },
    { title: "Page", value: (page) => page.title || page.url, draw: pageCell, kind: "page" },
    ...(by === "original" ? [] : [chosen]),
    ...ALWAYS_SHOWN.filter((name) => name !== by).map(measure),
    { title: "Words", value: (page) => page.counts?.words, whole: true },
    { title: "Original order", value: (page) => page.original_rank, whole: true },
  ];
}

function pageCell(page) {
  const level = page.reading_level;
  return el(
    "td.page",
    outLink("a.clip", page.url, page.title || shortAddress(page.url)),
    el("span.address.clip", shortAddress(page.url)),
    page.unranked && el("p.faint.warn", sentence(page.unranked)),
    level && el("p.faint", sentence(level.band), level.too_short && el("span.warn", " Too short to judge well.")),
  );
}

function figure(value, whole = false) {
  if (value == null) return "–";
  const digits = whole || Math.abs(value) >= 1000 ? 0 : value !== 0 && Math.abs(value) < 1 ? 2 : 1;
  return value.toLocaleString("en", { minimumFractionDigits: digits, maximumFractionDigits: digits });
}

/** `onSort` gets the pages as they are shown, the column and the direction. */
function sortableTable(pages, columns, onSort) {
  const cell = (page, column, at) => column.draw?.(page) ?? el("td", figure(column.value(page), column.whole || !at));
  const rows = new Map(pages.map((page) => [page, el("tr", columns.map((column, at) => cell(page, column, at)))]));
  const body = el("tbody");
  const heads = columns.map((column, at) =>
    el(`th.${column.kind ?? ""}`, { scope: "col" }, el("button.ghost", { onclick: () => sort(at) }, column.title)),
  );

  function sort(at) {
    const direction = heads[at].getAttribute("aria-sort") === "ascending" ? -1 : 1;
    for (const head of heads) head.removeAttribute("aria-sort");
    heads[at].setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
    const { value } = columns[at];
    const sorted = pages.toSorted((a, b) => compare(value(a), value(b), direction));
    fill(body, sorted.map((page) => rows.get(page)));
    onSort(sorted, columns[at], direction);
  }

  sort(0);
  return el("table", el("thead", el("tr", heads)), body);
}

/** A page without a value comes last in both directions. */
function compare(a, b, direction) {
  if (a == null || b == null) return (a == null) - (b == null);
  return direction * (typeof a === "string" ? a.localeCompare(b, undefined, { numeric: true }) : a - b);
}
