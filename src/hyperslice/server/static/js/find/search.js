// One search, as its events have told it so far.

const PROVISIONAL = 10; // how many passages are shown until the final order is known

export function keyOf(fragment) {
  return `${fragment.position} ${fragment.page}`;
}

export class Search {
  id = null;
  began = performance.now();
  pages = [];
  notices = [];
  result = null;
  /** The passages that were last drawn. */
  drawn = [];
  #found = new Map();

  constructor(parameters, limits) {
    this.query = parameters.get("query");
    this.exact = parameters.has("tolerance");
    this.seconds = Math.min(Number(parameters.get("time") ?? 10), limits.time);
    this.maxPages = Math.min(Number(parameters.get("max_pages") ?? 100), limits.pages);
  }

  take({ event, ...fields }) {
    if (event === "page") this.pages.push(fields);
    else if (event === "fragment") this.#found.set(keyOf(fields), fields);
    else if (event === "notice") this.notices.push(fields.message);
    else if (event === "done") [this.result, this.pages] = [fields, fields.pages];
  }

  /** Whether the final ranking kept none of the passages that were on show. They stay, with a warning. */
  get isDoubted() {
    return this.result?.fragments.length === 0 && this.drawn.length > 0;
  }

  /** Best first. */
  get fragments() {
    if (this.result) return this.isDoubted ? this.drawn : this.result.fragments;
    const found = [...this.#found.values()];
    return this.exact ? found : found.sort((a, b) => b.score - a.score).slice(0, PROVISIONAL);
  }

  get read() {
    return this.pages.filter((page) => page.status === "read");
  }

  get failed() {
    return this.pages.filter((page) => page.status === "failed");
  }
}
