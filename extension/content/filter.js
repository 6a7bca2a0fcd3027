// Hides all but the elements that the server names. No node is moved or removed, so the page's scripts go on working.

globalThis.hypersliceFilter ??= (() => {
  const { children, isInput, style } = globalThis.hypersliceTree;
  const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;
  const WORD_CHARACTER = `(?!${UNSPACED.source})[\\p{L}\\p{N}_]`;

  let latest = null; // the snapshot that the server's next answer refers to
  let shown = null; // the filter in force: {snapshot, slice, width, current}. Only best passages have the last two.
  let label = null; // in the bar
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

  /** Cuts a text node down to some of its pieces. */
  function trim(node, pieces) {
    const text = node.data;
    let [trimmed, at] = ["", 0];
    const gap = (between) => (between.trim() ? (trimmed ? " … " : "") : between);
    for (const { start, end } of pieces.toSorted((a, b) => a.start - b.start)) {
      trimmed += gap(text.slice(at, Math.max(at, start))) + text.slice(Math.max(at, start), Math.max(at, end));
      at = Math.max(at, end);
    }
    node.data = trimmed += text.slice(at).trim() ? " " : text.slice(at);
    reversals.push(() => node.data === trimmed && (node.data = text));
  }

  /** The nodes that stay. A spot is an element's number, and perhaps a stretch of its text. */
  function keep(spots, { elements, parents }) {
    const locate = globalThis.hypersliceSpots(parents);
    const [whole, pieces] = [new Set(), []];
    for (const [number, text] of spots.filter(([number]) => elements[number]?.isConnected)) {
      const found = text && locate(elements[number], text);
      if (found) pieces.push(...found);
      else whole.add(elements[number]);
    }
    const isInside = (node) => node && (whole.has(parents.get(node)) || isInside(parents.get(node)));
    const cut = Map.groupBy(pieces.filter(({ node }) => !isInside(node)), ({ node }) => node);
    for (const [node, some] of cut) if (node.nodeType === Node.TEXT_NODE) trim(node, some);
    return new Set([...[...whole].filter((element) => !isInside(element)), ...cut.keys()]);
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
    const found = [...kept].flatMap((element) => [...textNodes(element)]).flatMap((node) =>
      [...node.data.matchAll(pattern)].map(({ 0: word, index }) => ({ node, start: index, end: index + word.length })),
    );
    paint("hyperslice", found, 1);
  }

  /** Highlights pieces of text nodes, in place of those that had this name. Gives their ranges. */
  function paint(name, pieces, priority) {
    const ranges = pieces.map(({ node, start, end }) => {
      const range = node.ownerDocument.createRange();
      range.setStart(node, start);
      range.setEnd(node, end);
      return range;
    });
    const painted = Object.assign(new Highlight(), { priority });
    for (const range of ranges) painted.add(range);
    // Every frame gets every range, since Firefox gives a content script the top page's registry for each of them.
    for (const view of new Set([globalThis.window, ...pieces.map(({ node }) => node.ownerDocument.defaultView)])) {
      const registry = view.CSS.highlights;
      registry.set(name, painted);
      reversals.push(() => registry.delete(name));
    }
    return ranges;
  }

  /** Marks the current passage's key sentence. Gives its first range. */
  function markCurrent() {
    const { snapshot, slice, current } = shown;
    label.textContent = `Passage ${current + 1} of ${slice.passages.length}`;
    const [number, text] = slice.passages[current].key;
    const element = snapshot.elements[number];
    const all = () => [...textNodes(element)].map((node) => ({ node, start: 0, end: node.length }));
    const pieces = globalThis.hypersliceSpots(snapshot.parents)(element, text ?? "") ?? all();
    return paint("hyperslice-current", pieces.filter(({ node }) => node.nodeType === Node.TEXT_NODE), 0)[0];
  }

  function step(by) {
    const total = shown?.slice.passages?.length;
    if (!total) return state();
    shown.current = (shown.current + by + total) % total;
    const range = markCurrent();
    range?.startContainer.parentElement?.scrollIntoView({ block: "center", behavior: "instant" });
    const top = range?.startContainer.ownerDocument === document ? range.getBoundingClientRect().top : 0;
    if (top) scrollBy({ top: top - innerHeight / 2, behavior: "instant" }); // clear of the popup
    return state();
  }

  function state() {
    const { passages, parts = passages?.length ?? 0, match } = shown?.slice ?? {};
    return { parts, match, current: shown?.current, query: shown?.query, type: document.contentType };
  }

  /** A site that changes pages without loading one would otherwise show the next page with holes in it. */
  function undoOnNavigation() {
    const address = () => location.href.replace(/#(?![/!]).*/, "");
    const filtered = address();
    const timer = setInterval(() => address() !== filtered && clear(), 300);
    reversals.push(() => clearInterval(timer));
  }

  function show(filter) {
    const { snapshot, slice, width } = (shown = filter);
    const spots = slice.passages?.flatMap(({ widths }) => widths[width]) ?? slice.keep.map((number) => [number]);
    const kept = keep(spots, snapshot);
    hideAround(kept, snapshot.parents);
    highlight(kept, slice.words);
    const bar = globalThis.hypersliceBar(undo, slice.passages && step);
    reversals.push(() => bar.host.remove());
    label = bar.label;
    if (slice.passages) markCurrent();
    else label.textContent = `Filtered to ${slice.parts} ${slice.parts === 1 ? "part" : "parts"}`;
    undoOnNavigation();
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
    state,
    step,
    read: () => ({ url: location.href, html: wholePage().html }),

    /** As `read`, for a filter: `apply` takes the server's answer with the same ticket. */
    prepare(ticket) {
      latest = { ticket, ...wholePage() };
      return { url: location.href, html: latest.html };
    },

    /** Gives the new state, or null if the page has been read again since. */
    apply(ticket, slice, { query, width }) {
      if (latest?.ticket !== ticket) return null;
      if (!shown) scrolledTo = scrollY;
      clear();
      show({ snapshot: latest, slice, query, ...(slice.passages && { width, current: 0 }) });
      scrollTo({ top: 0, behavior: "instant" });
      return step(0);
    },

    /** Shows the same best passages at another width. */
    widen(width) {
      const filter = { ...shown, width };
      clear();
      show(filter);
      return step(0);
    },
  };
})();
