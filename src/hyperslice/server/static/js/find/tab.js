// The Find tab.

import { ApiError } from "../api.js";
import { el, fill, outLink } from "../dom.js";
import { FormTab } from "../form-tab.js";
import { announce, emptyState, note, skeleton } from "../states.js";
import { count, plainly, shortAddress } from "../wording.js";
import { keepInForce, requestFor } from "./controls.js";
import { attachExportMenu } from "./export-menu.js";
import { KeptSites } from "./kept.js";
import { MapView } from "./map.js";
import { ListView, PagesView } from "./passages.js";
import { Search } from "./search.js";
import { noteSearch, suggestions } from "./suggestions.js";
import { showCountdown, showVerdict } from "./summary.js";

const VIEWS = { list: ListView, pages: PagesView, map: MapView };
const ADVICE = "Try the words that the site itself would use.";
const REDRAW_MS = 350; // slow enough to read by, and longer than a card's glide

export class FindTab extends FormTab {
  #search = null;
  #viewName = "list";
  #view = null;
  #kept;
  #part = (selector) => this.section.querySelector(selector);

  constructor(section, context) {
    super(section, context);
    this.#kept = new KeptSites(this.api, this.#part("#keep"), (url) => {
      this.form.field("url").value = url;
      this.form.field("query").focus();
    });
    this.#part("#stop").addEventListener("click", () => this.#stop());
    this.#part("#views").addEventListener("click", (event) => this.#chooseView(event.target.closest("button")?.value));
    addEventListener("keydown", (event) => event.key === "Escape" && !section.hidden && this.#stop());
    attachExportMenu(this.#part("#export"), () => this.#search.result);

    keepInForce(this.form, this.server);
    for (const name of ["tolerance", "semantic"]) {
      this.form.field(name).addEventListener("change", () => this.shown && this.form.element.requestSubmit());
    }
  }

  open(parameters, trusted) {
    this.#setView(Object.hasOwn(VIEWS, parameters.get("view")) ? parameters.get("view") : "list");
    super.open(parameters, trusted);
  }

  clear() {
    super.clear();
    this.#search = null;
    this.#part(".status").hidden = true;
    this.results.removeAttribute("aria-busy");
    fill(this.#part(".notes"));
  }

  introduction() {
    this.#kept.load();
    return [suggestions((parameters) => this.#searchWith(parameters)), this.#kept.element];
  }

  viewParameters() {
    return this.#viewName === "list" ? [] : [["view", this.#viewName]];
  }

  async run(parameters, signal) {
    const search = (this.#search = new Search(parameters, this.server.limits));
    this.#view = new VIEWS[this.#viewName]();
    this.#showControls({ running: true });
    this.#kept.offer(null);
    this.#draw();
    const tick = showCountdown(this.#part("#summary"), search);
    let [changed, drawn] = [false, 0];
    tick();
    announce("Searching");
    const timer = setInterval(() => {
      tick();
      if (!changed || performance.now() - drawn < REDRAW_MS) return;
      [changed, drawn] = [false, search.fragments.length ? performance.now() : 0];
      this.#draw();
    }, 100);
    try {
      const { id, events } = await this.api.search(requestFor(parameters), signal);
      search.id = id;
      if (search.stopping) this.#stop();
      for await (const event of events) {
        search.take(event);
        changed = true;
      }
    } finally {
      clearInterval(timer);
    }
    if (signal.aborted) return;
    const failure = search.read.length ? null : search.failed[0];
    if (failure) throw new ApiError(failure.error_kind, `${shortAddress(failure.url)}: ${failure.error}`);
    noteSearch(parameters);
    this.#finish(search, parameters);
  }

  restorer() {
    const [search, parameters] = [this.#search, new URLSearchParams(this.shown)];
    return () => {
      this.#search = search;
      this.#view = new VIEWS[this.#viewName]();
      this.#finish(search, parameters);
    };
  }

  #finish(search, parameters) {
    const urls = parameters.getAll("url");
    const isLive = !search.result.indexed.length && !search.exact && !parameters.has("index");
    this.#kept.offer(isLive && urls.length === 1 ? urls[0] : null);
    this.#showControls({ running: false });
    showVerdict(this.#part("#summary"), search);
    this.#draw();
    announce(this.#part("#summary").textContent);
  }

  /** What was found before the failure stays on show. */
  fail(error) {
    this.#part(".status").hidden = true;
    this.results.removeAttribute("aria-busy");
    if (this.#search.fragments.length) {
      this.#draw();
      fill(this.#part(".notes"), note(`The search broke off, so these passages are not final. ${error.message}`));
    } else {
      fill(this.#part(".notes"));
      super.fail(error);
    }
    this.#search = null;
  }

  #showControls({ running }) {
    const wasOnStop = document.activeElement === this.#part("#stop");
    this.#part(".status").hidden = false;
    Object.assign(this.#part("#stop"), { hidden: !running, disabled: false });
    Object.assign(this.#part("#export"), { hidden: running || this.#search.isDoubted, open: false });
    this.results.setAttribute("aria-busy", running);
    if (wasOnStop) this.#part("#views [aria-pressed=true]").focus();
  }

  #stop() {
    const search = this.#search;
    if (!search || search.result) return;
    search.stopping = true;
    // It fails only if the search has just ended, or with the stream, which reports that.
    if (search.id) this.api.json(`find/${search.id}/stop`, { method: "POST" }).catch(() => {});
  }

  #draw() {
    const search = this.#search;
    const { fragments, result } = search;
    const isMapped = this.#viewName === "map" && search.read.length > 0;
    const advice = result && (fragments.length ? this.#doubt() : isMapped && this.#nothingFound());
    fill(this.#part(".notes"), search.notices.map((text) => note(text)), advice);
    if (!result) search.drawn = fragments;
    if (fragments.length || isMapped) {
      if (!this.#view.element.isConnected) fill(this.results, this.#view.element);
      this.#view.update(search);
    } else if (result) {
      fill(this.results, this.#nothingFound());
    } else if (!this.#part(".skeleton")) {
      fill(this.results, skeleton());
    }
    this.#part(".problems")?.remove();
    if (result && search.failed.length) this.results.append(problems(search.failed));
  }

  #doubt() {
    const { result, exact, isDoubted } = this.#search;
    if (exact || result.match === "strong") return null;
    const doubt = isDoubted ? "These passages were the best so far, but probably do not" : "These passages may not";
    return note(`${doubt} answer the question. ${ADVICE}`, false, this.#offers());
  }

  #nothingFound() {
    const { result, read } = this.#search;
    const within = result.stopped === "exhausted" ? "within reach" : "read so far";
    return emptyState(
      "search",
      "Nothing found",
      result.indexed.length && !read.length
        ? `Nothing in the kept copy of the site answers this. ${ADVICE}`
        : read.length
        ? `Nothing on the ${count(read.length, "page")} ${within} answers this. ${ADVICE}`
        : "The search ended before the site had answered.",
      this.#offers(),
    );
  }

  /** Buttons for what might find more. */
  #offers() {
    const { result, read, seconds, maxPages } = this.#search;
    const { limits } = this.server;
    const offer = (label, changes) => el("button", { onclick: () => this.#retry(changes) }, label);
    const further = { time: Math.min(seconds * 3, limits.time), max_pages: Math.min(maxPages * 3, limits.pages) };
    const cutShort = { time: seconds < limits.time, max_pages: maxPages < limits.pages, interrupted: true, certain: true };
    const [expand, semantic] = [this.form.field("expand"), this.form.field("semantic")];
    return [
      cutShort[result.stopped] && offer("Search further", further),
      read.length > 0 && [
        !expand.disabled && !expand.value && offer("Try related words", { expand: "auto" }),
        !semantic.disabled && !semantic.checked && offer("Try by meaning", { semantic: true }),
      ],
    ];
  }

  #retry(changes) {
    const parameters = this.form.read();
    for (const [name, value] of Object.entries(changes)) parameters.set(name, value);
    this.#searchWith(parameters);
  }

  #searchWith(parameters) {
    this.form.write(parameters);
    this.form.element.requestSubmit();
  }

  #chooseView(name) {
    if (!name) return;
    this.#setView(name);
    this.router.record(this.address());
  }

  #setView(name) {
    for (const button of this.#part("#views").children) button.setAttribute("aria-pressed", button.value === name);
    if (name === this.#viewName) return;
    this.#viewName = name;
    this.#view = new VIEWS[name]();
    if (this.#search) this.#draw();
  }
}

function problems(failed) {
  const row = (page) => el("li", outLink("a", page.url, shortAddress(page.url)), `: ${plainly(page.error)}`);
  const named = failed.some((page) => page.parent === null);
  return el(
    "details.problems",
    { open: named },
    el("summary", `${count(failed.length, "page")} could not be read`),
    el("ul", failed.map(row)),
  );
}
