// What the Find, Rank and Read tabs share: a form that is kept in the address, and one request at a time.

import { fill } from "./dom.js";
import { Form } from "./form.js";
import { errorState, note } from "./states.js";

const REMEMBERED = 20; // results, for Back and Forward

export class FormTab {
  /** The query string of what is on show. */
  shown = "";
  #running = null;
  #isOpened = false;
  #past = new Map(); // by query string: how to `restore` a result, and the `profile` that it was made with

  constructor(section, { api, server, router }) {
    Object.assign(this, { section, api, server, router });
    this.form = new Form(section.querySelector("form"));
    this.start = section.querySelector(".start");
    this.results = section.querySelector(".results");
    this.results.tabIndex = -1;
    this.form.element.addEventListener("submit", (event) => {
      event.preventDefault();
      this.#submit();
    });
  }

  /** Shows what an address asks for. Unless it is `trusted`, the form is only filled. */
  open(parameters, trusted) {
    const isUnchanged = this.#isOpened && String(parameters) === String(this.address()); // so what was typed stays
    this.#isOpened = true;
    if (!isUnchanged) this.#turnTo(parameters, trusted);
    const isReady = this.shown || (parameters.size && this.isComplete());
    if (!isReady && matchMedia("(pointer: fine)").matches) this.form.focus();
    this.#checkProfile();
  }

  #turnTo(parameters, trusted) {
    this.form.write(parameters);
    const asked = String(this.form.read());
    if (asked && asked === this.shown) return;
    this.clear();
    if (!asked || !this.isComplete()) return;
    if (this.#past.has(asked)) {
      this.shown = asked;
      this.section.classList.add("used");
      this.#past.get(asked).restore();
    } else if (trusted) {
      this.#submit();
    } else {
      fill(this.start, note("This was filled in by a link. Check it, then press Go.", true));
      this.form.revealOptions();
    }
  }

  /** The profile as it is now, if the request goes by it. */
  async #profileFor(parameters) {
    const usesIt = parameters.has("profile") || parameters.get("by") === "profile";
    return usesIt ? JSON.stringify(await this.api.json("profile").catch(() => null)) : null;
  }

  /** Scores by interest are made again once the profile has changed. */
  async #checkProfile() {
    const past = this.#past.get(this.shown);
    const parameters = new URLSearchParams(this.shown);
    if (!past?.profile || past.profile === (await this.#profileFor(parameters))) return;
    if (past === this.#past.get(this.shown) && !this.section.hidden) this.#submit(parameters);
  }

  /** A function that puts the present result back on show. */
  restorer() {
    const nodes = [...this.results.childNodes];
    return () => fill(this.results, nodes);
  }

  isComplete() {
    return this.form.element.checkValidity();
  }

  clear() {
    this.#running?.abort();
    this.shown = "";
    this.section.classList.remove("used");
    fill(this.results);
    fill(this.start, this.introduction());
  }

  /** Gives up the request, and leaves the form as it is. */
  cancel() {
    this.clear();
    this.router.record(this.address());
    this.form.focus();
  }

  /** What stands under the form before it is used. */
  introduction() {
    return null;
  }

  /** Further parts of the address, which do not change the request. */
  viewParameters() {
    return [];
  }

  address() {
    return new URLSearchParams([...new URLSearchParams(this.shown), ...(this.shown ? this.viewParameters() : [])]);
  }

  async #submit(parameters = this.form.read()) {
    const focused = document.activeElement; // a button among the results is about to go
    if (this.section.contains(focused) && !this.form.element.contains(focused)) this.results.focus({ preventScroll: true });
    this.#running?.abort();
    const { signal } = (this.#running = new AbortController());
    this.shown = String(parameters);
    this.#past.delete(this.shown);
    this.section.classList.add("used");
    this.router.record(this.address());
    if (!matchMedia("(pointer: fine)").matches) document.activeElement.blur(); // puts the keyboard away
    try {
      const [profile] = await Promise.all([this.#profileFor(parameters), this.run(parameters, signal)]);
      if (signal.aborted) return;
      this.#past.set(this.shown, { restore: this.restorer(), profile });
      if (this.#past.size > REMEMBERED) this.#past.delete(this.#past.keys().next().value);
    } catch (error) {
      if (!signal.aborted) this.fail(error);
    }
  }

  fail(error) {
    fill(this.results, errorState({ kind: error.kind, message: this.form.reword(error.message) }, () => this.form.element.requestSubmit()));
  }
}
