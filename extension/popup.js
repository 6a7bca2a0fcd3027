// The popup: filters the open page, and searches the pages that it links to.

import { resultItem } from "./lib/results.js";
import { call, pairing, sentence, ServerError, stream } from "./lib/server.js";
import { addStyle, inTab, isWeb } from "./lib/tab.js";

const MOST_RESULTS = 12;
const $ = (id) => document.getElementById(id);
const count = (n, noun) => `${n} ${noun}${n === 1 ? "" : "s"}`;

const [tab] = await chrome.tabs.query({ active: true, currentWindow: true });
const address = tab.url?.split("#")[0];
const memoryKey = `tab ${tab.id}`;
let running = new AbortController();
let fragments = [];

function report(message, { error = false, unpaired = false } = {}) {
  $("status").textContent = message;
  $("status").classList.toggle("error", error);
  $("pair").hidden = !unpaired;
}

function showResults(found) {
  fragments = found;
  $("results").replaceChildren(...found.map(resultItem));
}

function showFiltered(parts) {
  $("undo").hidden = !parts;
  report(parts ? `Showing ${count(parts, "part")} of this page.` : "");
}

function showSearching(searching) {
  $("stop").hidden = $("progress").hidden = !searching;
}

/** The popup closes when a result is opened: keep what it showed until the tab closes or leaves the page. */
function remember() {
  const memory = { address, query: $("query").value, tolerance: $("tolerance").value, fragments };
  return chrome.storage.session.set({ [memoryKey]: memory });
}

/** Run one task in place of the one before, and report its failure. */
async function run(task) {
  running.abort();
  running = new AbortController();
  const { signal } = running;
  showSearching(task === search);
  try {
    await task(signal);
  } catch (error) {
    if (signal.aborted) return;
    const message = error instanceof ServerError ? error.message : `This page cannot be read: ${error.message}`;
    report(message, { error: true, unpaired: error.unpaired });
  }
  if (signal.aborted) return;
  showSearching(false);
  await remember();
}

async function filter(signal) {
  showResults([]);
  report("Filtering…");
  const ticket = crypto.randomUUID();
  const page = await inTab(tab.id, "prepare", ticket);
  const tolerance = $("tolerance").valueAsNumber;
  const slice = await call("filter", { ...page, query: $("query").value, tolerance }, signal);
  if (!slice.parts) {
    await undo();
    return report("Nothing on this page matches. Try the linked pages.");
  }
  await addStyle(tab.id);
  signal.throwIfAborted();
  if (await inTab(tab.id, "apply", ticket, slice)) showFiltered(slice.parts);
  else report("The page changed meanwhile. Try again.");
}

async function undo() {
  await inTab(tab.id, "undo");
  showFiltered(0);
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
  showResults([]);
  report("Searching…");
  const page = await inTab(tab.id, "read");
  let pages = 0;
  for await (const event of stream("search", { ...page, query: $("query").value }, signal)) {
    if (event.event === "page") {
      report(`Searching… ${count(++pages, "page")}`);
    } else if (event.event === "fragment") {
      const others = fragments.filter(({ page, position }) => page !== event.page || position !== event.position);
      showResults([...others, event].sort((a, b) => b.score - a.score).slice(0, MOST_RESULTS));
      remember();
    } else if (event.event === "error") {
      throw new ServerError(sentence(event.error));
    } else if (event.event === "done") {
      showResults(event.fragments);
      return report(summary(event));
    }
  }
  throw new ServerError("The server stopped before the search ended.");
}

function listen() {
  $("ask").addEventListener("submit", (event) => {
    event.preventDefault();
    run(event.submitter === $("search") ? search : filter);
  });
  $("query").addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !event.shiftKey) return;
    event.preventDefault();
    $("search").click();
  });
  $("tolerance").addEventListener("input", () => {
    $("tolerance-value").value = $("tolerance").value;
    if ($("query").value.trim()) run(filter);
  });
  $("undo").addEventListener("click", () => run(undo));
  $("stop").addEventListener("click", () => run(async () => report(`Stopped with ${count(fragments.length, "passage")}.`)));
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
    $("tolerance").value = $("tolerance-value").value = memory.tolerance;
    showResults(memory.fragments);
  }
  showFiltered(state.parts);
  listen();
  $("search").disabled = !isWeb(address);
  $("ask").hidden = false;
  $("query").focus();
  $("query").select();
}

await start();
