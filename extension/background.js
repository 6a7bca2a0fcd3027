// Opens the options on first install, and feeds visited pages to the profile when that is switched on.

import { isLearning } from "./lib/learning.js";
import { call, sentence } from "./lib/server.js";
import { inTab, isWeb } from "./lib/tab.js";

// Long enough for scripts to fill the page, and to pass over pages that only redirect.
const SETTLE_MS = 2000;

async function learnFrom(tabId, url) {
  await new Promise((resolve) => setTimeout(resolve, SETTLE_MS));
  if (!(await isLearning())) return;
  const page = await inTab(tabId, "read").catch(() => null); // closed, or a page that the browser protects
  if (page?.url.split("#")[0] !== url.split("#")[0]) return;
  const learned = await call("learn", page).then(
    ({ pages, reason }) => `Pages in the profile: ${pages}. ${reason ? sentence(`last page left out: ${reason}`) : ""}`,
    (error) => `The last page was not added. ${error.message}`,
  );
  await chrome.storage.local.set({ learned });
}

chrome.runtime.onInstalled.addListener(({ reason }) => {
  if (reason === "install") chrome.runtime.openOptionsPage();
});

chrome.tabs.onUpdated.addListener(async (tabId, change, tab) => {
  if (change.status === "complete" && !tab.incognito && isWeb(tab.url) && (await isLearning())) {
    await learnFrom(tabId, tab.url);
  }
});

chrome.tabs.onRemoved.addListener((tabId) => chrome.storage.session.remove(`tab ${tabId}`));
