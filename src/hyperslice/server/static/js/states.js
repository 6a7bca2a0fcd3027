// What stands in for results: waiting, nothing found, and errors.

import { el } from "./dom.js";
import { icon } from "./icons.js";
import { sentence } from "./wording.js";

const TITLES = {
  busy: "The server is busy",
  certificate: "The secure connection failed",
  challenge: "The site asks for a bot check",
  empty: "The page has no text",
  http: "The site answered with an error",
  limit: "That is over a limit",
  login: "The page needs a login",
  offline: "The server does not answer",
  private: "That address is private",
  robots: "The site asks not to be read",
  script_only: "The page is built by scripts",
  timeout: "That took too long",
  token: "The server's token has changed",
  unreachable: "The site could not be reached",
  unsupported: "That is not a page",
  usage: "Check what you typed",
};
const ADVICE = {
  private: ["To read sites on your own machine or network, stop the server and start it again with ", "hyperslice serve --allow-private"],
  script_only: ["To run a page's scripts, stop the server and start it again with ", "hyperslice serve --render"],
};

export function emptyState(name, title, text, ...actions) {
  return el("div.state", icon(name), el("h2", title), el("p", text), el("div.actions", actions));
}

/** `error` has a `kind` and a `message`. */
export function errorState(error, retry) {
  const advice = ADVICE[error.kind];
  const again = error.kind === "token" ? () => location.reload() : retry;
  return el(
    "div.state.failed",
    { role: "alert" },
    icon(["private", "login", "robots", "token"].includes(error.kind) ? "lock" : "alert"),
    el("h2", TITLES[error.kind] ?? "That did not work"),
    advice ? [el("p", advice[0]), el("code", advice[1])] : el("p", sentence(error.message)),
    again && error.kind !== "usage" && el("div.actions", el("button", { onclick: again }, "Try again")),
  );
}

export function note(text, calm = false, ...actions) {
  return el(`p.note.${calm ? "calm" : ""}`, icon(calm ? "info" : "alert"), el("span", sentence(text)), actions);
}

export function skeleton() {
  const card = () => el("div.card.skeleton", el("i"), el("i"), el("i"));
  return el("div.stack", { "aria-hidden": "true" }, card(), card());
}

/** For a request that answers all at once. */
export function waiting(text, cancel) {
  const stop = el("button", { onclick: cancel }, icon("stop"), "Stop");
  return [el("div.status", el("div.summary", el("span.spinner"), text), stop), skeleton()];
}

/** Says something to a screen reader only. */
export function announce(text) {
  document.getElementById("spoken").textContent = text;
}

export function toast(text) {
  const message = el("span", text);
  document.getElementById("toast").replaceChildren(message);
  setTimeout(() => message.remove(), 2500);
}
