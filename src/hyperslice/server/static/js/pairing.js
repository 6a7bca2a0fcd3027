// The card that pairs the browser extension.

import { el, fill } from "./dom.js";
import { note } from "./states.js";
import { count, day } from "./wording.js";

const POLL_MS = 1500;

export class Pairing {
  #known = new Set();
  #timer = null;

  constructor(card, api) {
    Object.assign(this, { card, api, code: card.querySelector(".code"), button: card.querySelector("button") });
    this.button.addEventListener("click", () => this.#attempt(() => this.#showCode()));
  }

  /** `wanted` if the user came for this card. */
  open(wanted) {
    if (wanted) this.card.focus();
    this.#attempt(() => this.#list());
  }

  async #attempt(action) {
    try {
      await action();
    } catch (error) {
      this.#end(note(error.message));
    }
  }

  async #showCode() {
    const { code, expires_in: seconds } = await this.api.json("pairing", { method: "POST" });
    this.button.textContent = "Show a new code";
    const expiry = Date.now() + seconds * 1000;
    this.#end([el("output", code), el("p.faint", `Good for one use, within ${count(Math.round(seconds / 60), "minute")}.`)]);
    this.#timer = setInterval(() => {
      if (Date.now() > expiry) this.#end(el("p.faint", "The code has expired."));
      else this.#attempt(() => this.#list());
    }, POLL_MS);
  }

  #end(message) {
    clearInterval(this.#timer);
    this.#timer = null;
    fill(this.code, message);
  }

  async #list() {
    const { paired } = await this.api.json("pairing");
    const news = paired.some(({ id }) => !this.#known.has(id));
    if (news && this.#timer) this.#end(note("Paired", true));
    if (!news && paired.length === this.#known.size) return;
    this.#known = new Set(paired.map(({ id }) => id));
    fill(this.card.querySelector(".rows"), paired.map((extension) => this.#row(extension)));
  }

  #row({ id, name, since }) {
    const unpair = async () => {
      await this.api.json(`pairing/${encodeURIComponent(id)}`, { method: "DELETE" });
      this.#end();
      await this.#list();
      this.button.focus();
    };
    return el(
      "li",
      el("span.clip", name, el("span.faint", ` since ${day(since)}`)),
      el("button.ghost", { onclick: () => this.#attempt(unpair) }, "Unpair"),
    );
  }
}
