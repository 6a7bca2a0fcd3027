// The Read tab.

import { el, fill, outLink, prose } from "./dom.js";
import { copy, download } from "./export.js";
import { FormTab } from "./form-tab.js";
import { icon } from "./icons.js";
import { announce, waiting } from "./states.js";
import { count, repeats, sentence, shortAddress } from "./wording.js";

const WORDS_A_MINUTE = 220;
const TERMS_SHOWN = 12;

export class ReadTab extends FormTab {
  async run(parameters, signal) {
    fill(this.results, waiting("Reading the page…", () => this.cancel()));
    const [page] = (await this.api.json(`read?${parameters}&html=true`, { signal })).pages;
    const title = page.title || shortAddress(page.url);
    const markdown = page.markdown.startsWith("#") ? `${page.markdown}\n` : `# ${title}\n\n${page.markdown}\n`;
    const article = el("article.card.article");
    const side = el("div.side");
    const views = { Page: articleOf(page, title), Markdown: el("pre", markdown) };
    fill(
      this.results,
      el(
        "div.status",
        switcher(views, article),
        el(
          "div.actions",
          el("button", { onclick: () => copy(markdown) }, icon("copy"), "Copy Markdown"),
          el("button", { onclick: () => download(title, "md", markdown) }, icon("download"), "Download"),
        ),
      ),
      el("div.columns", article, side),
    );
    announce(`Read ${title}`);
    try {
      fill(side, measures((await this.api.json(`inspect?${parameters}`, { signal })).pages[0]));
    } catch (error) {
      fill(side, el("p.card.faint", sentence(`The page could not be measured: ${error.message}`)));
    }
  }
}

function switcher(views, target) {
  const show = (name) => {
    for (const button of buttons) button.setAttribute("aria-pressed", button.textContent === name);
    fill(target, views[name]);
  };
  const buttons = Object.keys(views).map((name) => el("button", { onclick: () => show(name) }, name));
  show(Object.keys(views)[0]);
  return el("div.segments", { role: "group", "aria-label": "View" }, buttons);
}

function articleOf(page, title) {
  const content = prose(page.html);
  if (page.language) content.lang = page.language;
  const first = content.querySelector(":scope > :is(h1, h2, h3):first-child");
  const ownHeading = first?.matches("h1") || (first && repeats(title, first.textContent)) ? first : null;
  ownHeading?.remove();
  const byline = [page.author, page.published].filter(Boolean).join(" · ");
  const header = el(
    "header",
    outLink("a.address.clip", page.url, shortAddress(page.url)),
    el("h2", { dir: "auto" }, ownHeading?.textContent || title),
    byline && el("p.faint", byline),
  );
  return [header, content];
}

function measures({ counts, indices, reading_level: level, links, images, terms = [] }) {
  const facts = Object.entries({
    Words: counts?.words.toLocaleString("en"),
    "Reading time": counts?.words ? count(Math.ceil(counts.words / WORDS_A_MINUTE), "minute") : null,
    "School grade": indices?.difficulty?.toFixed(1),
    Level: level && `${level.band}${level.too_short ? " (too short to judge)" : ""}`,
    "Flesch ease": indices?.flesch?.toFixed(0),
    Links: links?.count.toLocaleString("en"),
    Images: images?.count.toLocaleString("en"),
  }).filter(([, value]) => value != null);
  const rows = facts.map(([name, value]) => el("li", el("span.faint", name), value));
  const chips = terms.slice(0, TERMS_SHOWN).map(({ term }) => el("li", el("span.clip", term)));
  return [
    el("div.card", el("h2.label", "Measures"), el("ul.rows", rows)),
    chips.length > 0 && el("div.card", el("h2.label", "Key terms"), el("ul.chips", chips)),
  ];
}
