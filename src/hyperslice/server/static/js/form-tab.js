// What the Find, Rank and Read tabs share: a form that is kept in the address, and one request at a time.

import { fill } from "./dom.js";
import { Form } from "./form.js";
import { errorState, note } from "./states.js";

export class FormTab {
  /** The query string of what is on show. */
  shown = "";
  #running = null;

  constructor(section, { api, server, router }) {
    Object.assign(this, { section, api, server, router });
    this.form = new Form(section.querySelector("form"));
    this.start = section.querySelector(".start");
    this.results = section.querySelector(".results");
    this.form.element.addEventListener("submit", (event) => {
      event.preventDefault();
      this.#submit();
    });
  }

  /** Shows what an address asks for. Unless it is `trusted`, the form is only filled. */
  open(parameters, trusted) {
    this.form.write(parameters);
    const asked = String(this.form.read());
    if (asked && asked === this.shown) return;
    this.clear();
    if (!asked || !this.isComplete()) {
      if (matchMedia("(pointer: fine)").matches) this.form.focus();
    } else if (trusted) {
      this.#submit();
    } else {
      fill(this.start, note("This was filled in by a link. Check it, then press Go.", true));
      this.form.revealOptions();
    }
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

  async #submit() {
    const parameters = this.form.read();
    this.#running?.abort();
    const { signal } = (this.#running = new AbortController());
    this.shown = String(parameters);
    this.section.classList.add("used");
    this.router.record(this.address());
    if (!matchMedia("(pointer: fine)").matches) document.activeElement.blur(); // puts the keyboard away
    try {
      await this.run(parameters, signal);
    } catch (error) {
      if (!signal.aborted) this.fail(error);
    }
  }

  fail(error) {
    fill(this.results, errorState(error, () => this.form.element.requestSubmit()));
  }
}
