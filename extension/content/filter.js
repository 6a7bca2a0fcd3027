// Hides all but the elements that the server names. No node is moved or removed, so the page's scripts go on working.

globalThis.hypersliceFilter ??= (() => {
  const { children, isInput, style } = globalThis.hypersliceTree;
  const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;
  const WORD_CHARACTER = `(?!${UNSPACED.source})[\\p{L}\\p{N}_]`;

  let latest = null; // the snapshot that the server's next answer refers to
  let shown = null; // the filter in force: {snapshot, slice}
  let scrolledTo = 0;
  const reversals = [];

  function mark(element, state) {
    element.setAttribute("data-hyperslice", state);
    reversals.push(() => element.removeAttribute("data-hyperslice"));
  }

  function hide(node) {
    if (node.nodeType === Node.ELEMENT_NODE) {
      const counted = node.parentElement?.localName === "ol" && style(node).display === "list-item";
      mark(node, counted ? "counted" : "hidden");
    } else if (node.nodeType === Node.TEXT_NODE && node.data.trim()) {
      const text = node.data; // no style applies to text alone
      node.data = "";
      reversals.push(() => (node.data ||= text));
    }
  }

  function hideAround(kept, parents) {
    const around = new Set();
    for (const element of kept) {
      for (let above = parents.get(element); above && !around.has(above); above = parents.get(above)) around.add(above);
    }
    // Styles are read before any is changed, so that the browser computes them once.
    const grids = [...around].filter((element) => style(element).display === "grid");
    for (const element of around) {
      for (const child of children(element)) {
        if (!kept.has(child) && !around.has(child) && child.localName !== "summary") hide(child);
      }
      if (element.localName === "details" && !element.open) {
        element.open = true;
        reversals.push(() => (element.open = false));
      }
    }
    for (const grid of grids) mark(grid, "grid");
  }

  function* textNodes(node) {
    if (node.nodeType === Node.TEXT_NODE) yield node;
    else if (node.nodeType === Node.ELEMENT_NODE && !isInput(node)) {
      for (const child of children(node)) yield* textNodes(child);
    }
  }

  function highlight(kept, words) {
    if (!words.length) return;
    const alternatives = words.map((word) => {
      const literal = word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
      return UNSPACED.test(word) ? literal : `(?<!${WORD_CHARACTER})${literal}(?!${WORD_CHARACTER})`;
    });
    const pattern = new RegExp(alternatives.join("|"), "gu");
    const ranges = new Highlight();
    const views = new Set();
    for (const node of [...kept].flatMap((element) => [...textNodes(element)])) {
      views.add(node.ownerDocument.defaultView);
      for (const match of node.data.matchAll(pattern)) {
        const range = node.ownerDocument.createRange();
        range.setStart(node, match.index);
        range.setEnd(node, match.index + match[0].length);
        ranges.add(range);
      }
    }
    // Every frame gets every range, since Firefox gives a content script the top page's registry for each of them.
    for (const view of views) {
      const registry = view.CSS.highlights;
      registry.set("hyperslice", ranges);
      reversals.push(() => registry.delete("hyperslice"));
    }
  }

  /** A site that changes pages without loading one would otherwise show the next page with holes in it. */
  function undoOnNavigation() {
    const address = () => location.href.replace(/#(?![/!]).*/, "");
    const filtered = address();
    const timer = setInterval(() => address() !== filtered && clear(), 300);
    reversals.push(() => clearInterval(timer));
  }

  function show({ snapshot, slice }) {
    const kept = new Set(slice.keep.map((number) => snapshot.elements[number]).filter((element) => element?.isConnected));
    hideAround(kept, snapshot.parents);
    highlight(kept, slice.words);
    const bar = globalThis.hypersliceBar(`Filtered to ${slice.parts} ${slice.parts === 1 ? "part" : "parts"}`, undo);
    reversals.push(() => bar.remove());
    undoOnNavigation();
    shown = { snapshot, slice };
  }

  function clear() {
    for (const reverse of reversals.splice(0)) {
      try {
        reverse();
      } catch {
        // The node was in a frame that has gone.
      }
    }
    shown = null;
  }

  function undo() {
    if (!shown) return;
    clear();
    scrollTo({ top: scrolledTo, behavior: "instant" });
  }

  /** The whole page, also while it is filtered. The filter is back before the browser draws. */
  function wholePage() {
    const filter = shown;
    clear();
    const snapshot = globalThis.hypersliceSnapshot();
    if (filter) show(filter);
    return snapshot;
  }

  return {
    undo,
    state: () => ({ parts: shown?.slice.parts ?? 0, type: document.contentType }),
    read: () => ({ url: location.href, html: wholePage().html }),

    /** As `read`, for a filter: `apply` takes the server's answer with the same ticket. */
    prepare(ticket) {
      latest = { ticket, ...wholePage() };
      return { url: location.href, html: latest.html };
    },

    apply(ticket, slice) {
      if (latest?.ticket !== ticket) return false;
      if (!shown) scrolledTo = scrollY;
      clear();
      show({ snapshot: latest, slice });
      scrollTo({ top: 0, behavior: "instant" });
      return true;
    },
  };
})();
