// The way into a tab: runs the scripts of content/ there and calls them.

const SCRIPTS = ["content/tree.js", "content/snapshot.js", "content/bar.js", "content/filter.js"];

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

/** As a user style sheet, it outranks the page's own rules and reaches into shadow trees. */
export function addStyle(tabId) {
  const target = { tabId, allFrames: true };
  return chrome.scripting.insertCSS({ target, files: ["content/filter.css"], origin: "USER" });
}
