// The way into a tab: runs the scripts of content/ there and calls them.

const SCRIPTS = ["content/tree.js", "content/snapshot.js", "content/spots.js", "content/bar.js", "content/filter.js"];

export const isWeb = (url) => /^https?:/.test(url ?? "");

/** Call a method of content/filter.js in the tab. */
export async function inTab(tabId, method, ...args) {
  const target = { tabId };
  await chrome.scripting.executeScript({ target, files: SCRIPTS });
  const [{ result, error }] = await chrome.scripting.executeScript({
    target,
    func: (method, args) => globalThis.hypersliceFilter[method](...args),
    args: [method, args],
  });
  if (error) throw error;
  return result;
}

/** A user style sheet outranks the page's rules and reaches into shadow trees, but Chromium takes no highlight from it. */
export async function addStyle(tabId) {
  const target = { tabId, allFrames: true };
  await chrome.scripting.insertCSS({ target, files: ["content/filter.css"], origin: "USER" });
  await chrome.scripting.insertCSS({ target, files: ["content/highlight.css"] });
}
