// Under the empty form: this browser's recent searches, or examples until there are some.

import { el } from "../dom.js";
import { icon } from "../icons.js";
import { recall, remember } from "../stored.js";
import { count, shortAddress } from "../wording.js";

const KEPT = 5;
const EXAMPLES = [
  { query: "How do I avoid deadlocks?", url: "postgresql.org/docs/current/" },
  { query: "How do I run a coroutine with a timeout?", url: "docs.python.org/3/" },
  { query: "How do I redirect HTTP to HTTPS?", url: "httpd.apache.org/docs/2.4/en/" },
];

export function noteSearch(parameters) {
  const options = [...parameters].filter(([name]) => name !== "query" && name !== "url");
  const search = { query: parameters.get("query"), url: parameters.getAll("url").join(" "), options };
  const others = recall("recent", []).filter(({ query, url }) => query !== search.query || url !== search.url);
  remember("recent", [search, ...others].slice(0, KEPT));
}

/** `choose` is called with the parameters of the one that is picked. */
export function suggestions(choose) {
  const recent = recall("recent", []);
  const forget = () => {
    remember("recent", []);
    const examples = suggestions(choose);
    element.replaceWith(examples);
    examples.querySelector("button").focus();
  };
  const row = ({ query, url, options = [] }) =>
    el(
      "button.ghost",
      { onclick: () => choose(new URLSearchParams([["query", query], ["url", url], ...options])) },
      icon(recent.length ? "clock" : "search"),
      el("span.clip", query),
      el("span.faint.clip", shortAddress(url), options.length > 0 && ` · ${count(options.length, "option")}`),
    );
  const element = el(
    "div.suggestions",
    el(
      "header",
      el("h2.label", recent.length ? "Recent" : "Try one"),
      recent.length > 0 && el("button.ghost", { onclick: forget }, "Clear"),
    ),
    el("ul", (recent.length ? recent : EXAMPLES).map((search) => el("li", row(search)))),
  );
  return element;
}
