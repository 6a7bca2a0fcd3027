// The Profile tab.

import { el, fill, meter } from "./dom.js";
import { iconButton } from "./icons.js";
import { Pairing } from "./pairing.js";
import { emptyState, errorState, note, skeleton, toast } from "./states.js";
import { count, day, sentence, shortAddress } from "./wording.js";

export class ProfileTab {
  constructor(section, { api }) {
    this.api = api;
    this.results = fill(section.querySelector(".results"), skeleton());
    this.pairing = new Pairing(section.querySelector("#pairing"), api);
    const form = section.querySelector("#teach");
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.#add(form);
    });
    this.notes = section.querySelector(".notes");
    this.results.tabIndex = -1;
    const allow = section.querySelector("#allow");
    allow.addEventListener("submit", async (event) => {
      event.preventDefault();
      const name = allow.elements.name.value.trim();
      const outcome = await this.#allow({ [/[.:]|^(localhost|files)$/.test(name) ? "sites" : "terms"]: [name] }, name);
      fill(allow.querySelector(".outcome"), outcome);
    });
  }

  open() {
    fill(this.notes);
    this.#load();
    this.pairing.open(location.pathname.endsWith("/extension"));
  }

  async #load() {
    try {
      fill(this.results, this.#summary(await this.api.json("profile")));
    } catch (error) {
      fill(this.results, el("div.card", errorState(error, () => this.#load())));
    }
  }

  #summary({ pages, updated, interests, key_terms: terms, sites }) {
    if (!pages && !terms.length) {
      const command = el("code", "hyperslice profile build --browser firefox");
      const text = ["Add a few pages that interest you, or learn from your browser's history with ", command];
      return el("div.card", emptyState("person", "No interests yet", text));
    }
    const forgetAll = () => confirm("Forget the whole profile, for good?") && this.#forget({ everything: true });
    const siteRow = ({ site, pages }) => {
      const warning = `Forget every page of ${site} and its subdomains?\n\nNo more will be learned from it until you allow it again.`;
      const forget = () => confirm(warning) && this.#forget({ sites: [site] }, site);
      const end = el("span.actions", el("span.faint", count(pages, "page")), iconButton("close", `Forget ${site}`, forget));
      return el("li", el("span.clip", site), end);
    };
    return el(
      "div.stack",
      el(
        "div.status",
        el("div.summary", el("span", el("strong", count(pages, "page")), updated && ` · updated ${day(updated)}`)),
        el("button.danger", { onclick: forgetAll }, "Forget everything"),
      ),
      interests.map((interest) => this.#interest(interest)),
      terms.length > 0 && el("div.card.interest", el("h2.label", "Strongest words"), this.#terms(terms)),
      sites.length > 0 && el("div.card", el("h2.label", "Sites"), el("ul.rows", sites.map(siteRow))),
    );
  }

  #interest({ name, pages, share, terms }) {
    return el(
      "div.card.interest",
      el("header", el("h2", name), el("span.faint", `${count(pages, "page")} · ${Math.round(share * 100)}%`)),
      meter(share),
      this.#terms(terms),
    );
  }

  #terms(terms) {
    const chip = ({ term }) =>
      el("li", el("span.clip", term), iconButton("close", `Forget “${term}”`, () => this.#forget({ terms: [term] }, `“${term}”`)));
    return el("ul.chips", terms.map(chip));
  }

  async #forget(body, name) {
    const buttons = () => [...this.results.querySelectorAll("button")];
    const place = buttons().indexOf(document.activeElement);
    const allow = async () => {
      fill(this.notes, await this.#allow(body, name));
      this.results.focus({ preventScroll: true });
    };
    try {
      await this.api.json("profile/forget", { method: "POST", body });
      const again = el("button", { onclick: allow }, "Allow again");
      fill(this.notes, name && note(`Forgot ${name}, which will not be learned again`, true, again));
      toast("Forgotten");
    } catch (error) {
      toast(sentence(error.message));
    }
    await this.#load();
    if (document.activeElement === document.body) (buttons()[place] ?? buttons().at(-1) ?? this.results).focus({ preventScroll: true });
  }

  /** Gives a note on how it went. */
  async #allow(body, name) {
    try {
      await this.api.json("profile/forget", { method: "POST", body: { ...body, undo: true } });
      return note(`Allowed ${name} again. It comes back with the pages that you add`, true);
    } catch (error) {
      return note(error.message);
    }
  }

  async #add(form) {
    const [button, outcome] = [form.querySelector("button"), form.querySelector(".outcome")];
    button.disabled = true;
    fill(outcome, el("div.summary", el("span.spinner"), "Reading the pages…"));
    try {
      const urls = form.elements.urls.value.trim().split(/,?\s+/);
      const { added, known, failed, skipped } = await this.api.json("profile/add", { method: "POST", body: { urls } });
      fill(
        outcome,
        (added > known || !known) && el("p.faint", `${count(added - known, "page")} added.`),
        known > 0 && el("p.faint", `${count(known, "page")} ${known === 1 ? "was" : "were"} already in the profile.`),
        failed.map((page) => note(`${shortAddress(page.url)}: ${page.error}`)),
        Object.entries(skipped).map(([reason, pages]) => note(`${count(pages, "page")} left out: ${reason}`)),
      );
      form.elements.urls.value = failed.map((page) => page.url).join("\n");
      await this.#load();
    } catch (error) {
      fill(outcome, note(error.message));
    } finally {
      button.disabled = false;
      if (document.activeElement === document.body) button.focus();
    }
  }
}
