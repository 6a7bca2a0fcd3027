// The Export menu of a finished search.

import { asJson, copy, download } from "../export.js";

/** `current` gives the result on show. */
export function attachExportMenu(menu, current) {
  menu.addEventListener("click", (event) => {
    const choice = event.target.closest("button")?.value;
    if (!choice) return;
    const { reports, ...result } = current();
    menu.open = false;
    menu.querySelector("summary").focus();
    if (choice === "link") copy(location.href, "Link copied");
    else if (choice === "copy") copy(reports.markdown);
    else if (choice === "json") download(result.query, "json", asJson(withoutHtml(result)));
    else download(result.query, choice, choice === "md" ? reports.markdown : reports.html);
  });
  addEventListener("click", (event) => {
    if (!menu.contains(event.target)) menu.open = false;
  });
  addEventListener("keydown", (event) => {
    if (event.key !== "Escape" || !menu.open) return;
    menu.open = false;
    menu.querySelector("summary").focus();
  });
}

/** As `hyperslice find --format json` prints it. */
function withoutHtml(result) {
  return { ...result, fragments: result.fragments.map(({ html, ...fragment }) => fragment) };
}
