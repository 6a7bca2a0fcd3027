// Which tab is on show, and the browser's history.

const NAMES = { find: "", rank: "Rank", read: "Read", profile: "Profile", reference: "API" };

export class Router {
  tabs = {};
  current = null;

  start() {
    addEventListener("popstate", () => this.#open(history.state?.trusted));
    document.querySelector(".top").addEventListener("click", (event) => {
      const link = event.target.closest("a");
      if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      const tab = link.dataset.tab;
      this.go(tab ?? "find", this.tabs[tab]?.address?.());
    });
    this.#open(history.state?.trusted || document.documentElement.dataset.opened === "here");
  }

  go(name, parameters) {
    history.pushState({ trusted: true }, "", addressOf(name, parameters));
    this.#open(true);
  }

  /** Notes in the address what the current tab shows. Only a new question makes a new step in the history. */
  record(parameters) {
    const before = new URLSearchParams(location.search);
    const same = ["query", "search", "url"].every((name) => before.get(name) === parameters.get(name));
    history[same ? "replaceState" : "pushState"]({ trusted: true }, "", addressOf(this.current, parameters));
    this.#entitle(parameters);
  }

  /** Shows the tab that the address names, without starting it. */
  reveal() {
    const last = location.pathname.split("/").pop();
    this.current = last === "extension" ? "profile" : last || "find";
    for (const section of document.querySelectorAll(".tab")) section.hidden = section.id !== this.current;
    for (const link of document.querySelectorAll("[data-tab]")) {
      if (link.dataset.tab === this.current) link.setAttribute("aria-current", "page");
      else link.removeAttribute("aria-current");
    }
    return document.getElementById(this.current);
  }

  #open(trusted) {
    const parameters = new URLSearchParams(location.search);
    this.reveal();
    this.#entitle(parameters);
    this.tabs[this.current].open(parameters, trusted);
  }

  #entitle(parameters) {
    const subject = parameters.get("query") ?? parameters.get("search") ?? NAMES[this.current];
    document.title = subject ? `${subject} · hyperslice` : "hyperslice";
  }
}

function addressOf(name, parameters = "") {
  const query = String(parameters).replace(/%3A|%2F/g, decodeURIComponent);
  return `./${name === "find" ? "" : name}${query && "?"}${query}`;
}
