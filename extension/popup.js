// The popup: filters the open page, and searches the pages that it links to.

import { resultItem } from "./lib/results.js";
import { call, pairing, sentence, ServerError, stream } from "./lib/server.js";
import { addStyle, inTab, isWeb } from "./lib/tab.js";

const MOST_RESULTS = 12;
const WIDTHS = ["Sentence", "Paragraph", "Neighbours", "Section"];
const $ = (id) => document.getElementById(id);
const count = (n, noun) => `${n} ${noun}${n === 1 ? "" : "s"}`;

const [tab] = await chrome.tabs.query({ active: true, currentWindow: true });
const address = tab.url?.split("#")[0];
const memoryKey = `tab ${tab.id}`;
const running = new Map(); // by task: a filter and a search go on side by side
let found = { query: "", fragments: [], summary: "" };

function report(message, { error = false, unpaired = false } = {}) {
  $("status").textContent = message;
  $("status").classList.toggle("error", error);
  $("pair").hidden = !unpaired;
}

/** The search of linked pages, with some of its fields changed. */
function showFound(changes) {
  found = { ...found, ...changes };
  $("searched").textContent = found.summary;
  if (changes.fragments) $("results").replaceChildren(...found.fragments.map(resultItem));
}

function showFiltered({ parts, current, match }) {
  const steps = current != null;
  $("undo").hidden = !parts;
  $("previous").hidden = $("next").hidden = !steps || parts < 2;
  if (steps) report(`Passage ${current + 1} of ${parts}.${match === "strong" ? "" : " None is a close match."}`);
  else report(parts ? `Showing ${count(parts, "part")} of this page.` : "");
}

function showControls() {
  $("best-row").hidden = $("exact").checked;
  $("exact-row").hidden = !$("exact").checked;
  $("width-value").value = $("width").ariaValueText = WIDTHS[$("width").value];
  $("tolerance-value").value = $("tolerance").value;
}

function showSearching(searching) {
  $("stop").hidden = $("progress").hidden = !searching;
}

/** The popup closes when a result is opened: keep what it showed until the tab closes or leaves the page. */
function remember() {
  const controls = { width: $("width").value, tolerance: $("tolerance").value, exact: $("exact").checked };
  const summary = $("stop").hidden ? found.summary : stopped();
  const memory = { address, query: $("query").value, ...controls, found: { ...found, summary } };
  return chrome.storage.session.set({ [memoryKey]: memory });
}

/** Run one task in place of the one of its `kind` before it, and report its failure. */
async function run(kind, task) {
  running.get(kind)?.abort();
  const { signal } = running.set(kind, new AbortController()).get(kind);
  if (kind === "search") showSearching(task === search);
  try {
    await task(signal);
  } catch (error) {
    if (signal.aborted) return;
    const message = error instanceof ServerError ? error.message : `This page cannot be read: ${error.message}`;
    report(message, { error: true, unpaired: error.unpaired });
    if (kind === "search") showFound({ summary: "" });
  }
  if (signal.aborted) return;
  if (kind === "search") showSearching(false);
  await remember();
}

async function filter(signal) {
  report("Filtering…");
  const [ticket, query] = [crypto.randomUUID(), $("query").value];
  const page = await inTab(tab.id, "prepare", ticket);
  const slice = await ($("exact").checked
    ? call("filter", { ...page, query, tolerance: $("tolerance").valueAsNumber }, signal)
    : call("passages", { ...page, query }, signal));
  if (!(slice.parts ?? slice.passages.length)) {
    await undo();
    return report("Nothing on this page matches. Try the linked pages.");
  }
  await addStyle(tab.id);
  signal.throwIfAborted();
  const state = await inTab(tab.id, "apply", ticket, slice, { query, width: $("width").valueAsNumber });
  if (state) showFiltered(state);
  else report("The page changed meanwhile. Try again.");
}

/** The server has sent every width of the passages on show, so it is not asked again. */
async function widen(signal) {
  const { current, query } = await inTab(tab.id, "state");
  if (current == null || query !== $("query").value) return filter(signal);
  showFiltered(await inTab(tab.id, "widen", $("width").valueAsNumber));
}

async function undo() {
  await inTab(tab.id, "undo");
  showFiltered({});
}

function stopped() {
  return `Stopped with ${count(found.fragments.length, "passage")}.`;
}

function summary({ fragments, match, pages }) {
  const searched = count(pages.filter((page) => page.status === "read").length, "page");
  const failed = pages.filter((page) => page.status === "failed");
  const failures = failed.length ? ` ${sentence(`${count(failed.length, "page")} not read: ${failed[0].error}`)}` : "";
  if (!fragments.length) return `Nothing found in ${searched}.${failures}`;
  const doubt = match === "strong" ? "" : " None is a close match.";
  return `${count(fragments.length, "passage")} from ${searched}.${doubt}${failures}`;
}

async function search(signal) {
  showFound({ query: $("query").value, fragments: [], summary: "Searching…" });
  showFiltered(await inTab(tab.id, "state"));
  const page = await inTab(tab.id, "read");
  let pages = 0;
  for await (const event of stream("search", { ...page, query: found.query }, signal)) {
    if (event.event === "page") {
      showFound({ summary: `Searching… ${count(++pages, "page")}` });
    } else if (event.event === "fragment") {
      const others = found.fragments.filter(({ page, position }) => page !== event.page || position !== event.position);
      showFound({ fragments: [...others, event].sort((a, b) => b.score - a.score).slice(0, MOST_RESULTS) });
      remember();
    } else if (event.event === "error") {
      throw new ServerError(sentence(event.error));
    } else if (event.event === "done") {
      return showFound({ fragments: event.fragments, summary: summary(event) });
    }
  }
  throw new ServerError("The server stopped before the search ended.");
}

function listen() {
  $("ask").addEventListener("submit", (event) => {
    event.preventDefault();
    if (event.submitter === $("search")) return run("search", search);
    if (found.query !== $("query").value) run("search", () => showFound({ query: "", fragments: [], summary: "" }));
    run("filter", filter);
  });
  $("query").addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !event.shiftKey) return;
    event.preventDefault();
    $("search").click();
  });
  for (const id of ["best", "exact", "width", "tolerance"]) {
    $(id).addEventListener("input", () => {
      showControls();
      if ($("query").value.trim()) run("filter", id === "width" ? widen : filter);
    });
  }
  for (const [id, by] of [["previous", -1], ["next", 1]]) {
    $(id).addEventListener("click", () => run("step", async () => showFiltered(await inTab(tab.id, "step", by))));
  }
  $("undo").addEventListener("click", () => run("filter", undo));
  $("stop").addEventListener("click", () => run("search", () => showFound({ summary: stopped() })));
}

async function start() {
  for (const id of ["options", "pair"]) $(id).addEventListener("click", () => chrome.runtime.openOptionsPage());
  if (!(await pairing()).key) {
    return report("Pair the extension with the hyperslice server on this computer to begin.", { unpaired: true });
  }
  const state = await inTab(tab.id, "state").catch(() => null);
  if (!state || state.type === "application/pdf") {
    return report("The browser keeps extensions out of this page. Open a web page and try again.");
  }
  const memory = (await chrome.storage.session.get(memoryKey))[memoryKey];
  if (memory) $("query").value = memory.query;
  if (memory?.address === address) {
    $("tolerance").value = memory.tolerance;
    $("width").value = memory.width;
    $(memory.exact ? "exact" : "best").checked = true;
    showFound(memory.found);
  }
  showControls();
  showFiltered(state);
  listen();
  $("search").disabled = !isWeb(address);
  $("ask").hidden = false;
  $("query").focus();
  $("query").select();
}

await start();
