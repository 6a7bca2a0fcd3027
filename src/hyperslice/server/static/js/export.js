// Handing results to the user: files and the clipboard.

import { el } from "./dom.js";
import { toast } from "./states.js";

export function download(title, extension, text) {
  const words = title.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? ["hyperslice"];
  const name = [...words.join("-")].slice(0, 60).join("");
  // Never typed as HTML: a blob has this page's origin.
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  el("a", { href, download: `${name}.${extension}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 10_000);
}

export function asJson(data) {
  return `${JSON.stringify(data, null, 2)}\n`;
}

export async function copy(text, done = "Copied") {
  try {
    await navigator.clipboard.writeText(text);
    toast(done);
  } catch {
    toast(copyBySelection(text) ? done : "The browser would not copy it");
  }
}

// Browsers offer navigator.clipboard only on loopback and over https.
function copyBySelection(text) {
  const focused = document.activeElement;
  const area = document.body.appendChild(el("textarea.unseen", { readonly: true }, text));
  area.select();
  const copied = document.execCommand("copy");
  area.remove();
  focused?.focus();
  return copied;
}
