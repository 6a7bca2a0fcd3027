// The sites that the server keeps in its index: a list under the empty form, and a button beside a result.

import { el, fill, meter } from "../dom.js";
import { icon, iconButton } from "../icons.js";
import { toast } from "../states.js";
import { ago, count, sentence, shortAddress } from "../wording.js";

const POLL_MS = 1000;
const isRunning = (job) => job.stage === "reading" || job.stage === "embedding";

export class KeptSites {
  element = el("div.suggestions.kept", { hidden: true });
  #api;
  #button;
  #choose;
  #state = { sources: [], jobs: [] };
  #offered = null;
  #timer = null;

  /** `choose` is called with the address of the site that is picked. */
  constructor(api, button, choose) {
    [this.#api, this.#button, this.#choose] = [api, button, choose];
    button.addEventListener("click", () => this.#keep(this.#offered));
  }

  async load() {
    clearTimeout(this.#timer);
    const before = this.#state.jobs.filter(isRunning).map((job) => job.source);
    this.#state = await this.#api.json("index").catch(() => ({ sources: this.#state.sources, jobs: [] }));
    for (const job of this.#state.jobs.filter((job) => before.includes(job.source) && !isRunning(job))) {
      toast(job.error ? sentence(job.error) : `${shortAddress(job.source)} is kept`);
    }
    this.#draw();
    if (this.#state.jobs.some(isRunning)) this.#timer = setTimeout(() => this.load(), POLL_MS);
  }

  /** Offers to keep the site that has just been searched live, or with null, none. */
  offer(url) {
    this.#offered = url;
    this.#draw();
  }

  async #keep(url) {
    try {
      const job = await this.#api.json("index/add", { method: "POST", body: { url } });
      if (url === this.#offered) this.#offered = job.source;
      this.#state.jobs.push(job);
      await this.load();
    } catch (error) {
      toast(sentence(error.message));
    }
  }

  async #remove(url) {
    if (!confirm(`Remove the kept copy of ${shortAddress(url)}?`)) return;
    await this.#api.json("index/remove", { method: "POST", body: { url } }).catch((error) => toast(sentence(error.message)));
    await this.load();
    (this.element.querySelector("button") ?? document.querySelector("#find input")).focus();
  }

  #draw() {
    const { sources, jobs } = this.#state;
    const job = jobs.find((job) => job.source === this.#offered && job.stage !== "failed");
    const label = !job ? "Keep this site" : isRunning(job) ? progress(job) : "Kept";
    fill(this.#button, icon(job?.stage === "done" ? "check" : "download"), label).hidden = !this.#offered;
    this.#button.setAttribute("aria-disabled", Boolean(job));

    const running = new Map(jobs.filter(isRunning).map((job) => [job.source, job]));
    const byAddress = new Map(sources.map((source) => [source.source, source]));
    const rows = [...new Set([...byAddress.keys(), ...running.keys()])];
    const focused = [...this.element.querySelectorAll("button")].indexOf(document.activeElement);
    const list = el("ul", rows.map((url) => this.#row(url, byAddress.get(url), running.get(url))));
    fill(this.element, el("header", el("h2.label", "Kept sites")), list).hidden = !rows.length;
    this.element.querySelectorAll("button")[focused]?.focus();
  }

  #row(url, source, job) {
    const size = source && `${(source.bytes / 1e6).toFixed(source.bytes < 1e7 ? 1 : 0)} MB`;
    const facts = job ? [progress(job)] : [count(source.pages, "page"), size, source.updated && ago(source.updated)];
    const unfinished = !job && !source.complete;
    return el(
      "li",
      el(
        "button.ghost",
        { onclick: () => this.#choose(url), title: "Ask this site" },
        icon("page"),
        el("span.clip", shortAddress(url)),
        el("span.faint.clip", [...facts, unfinished && "partial"].filter(Boolean).join(" · ")),
      ),
      unfinished && iconButton("download", `Go on keeping ${shortAddress(url)}`, () => this.#keep(url)),
      iconButton("close", `Remove ${shortAddress(url)}`, () => this.#remove(url)),
      job?.total > 0 && meter(job.done / job.total),
    );
  }
}

function progress({ stage, done, total }) {
  return stage === "reading" ? `Keeping: ${count(done, "page")}` : `Embedding: ${Math.floor((100 * done) / (total || 1))}%`;
}
