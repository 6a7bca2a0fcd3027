// Finds a stretch of text that the server quotes. Only letters and digits are compared, as it tidies the rest.

globalThis.hypersliceSpots ??= (() => {
  const { children } = globalThis.hypersliceTree;
  const LETTER = /[\p{L}\p{N}]/u;
  const ENDS = 24; // letters

  /** The text nodes and empty elements of the snapshot below an element. Notes the parent of each. */
  function* leaves(element, parents) {
    for (const child of children(element)) {
      if (child.nodeType === Node.TEXT_NODE) {
        parents.set(child, element);
        yield child;
      } else if (parents.has(child)) {
        yield* children(child).length ? leaves(child, parents) : [child];
      }
    }
  }

  /** Where `wanted` lies in `all`. The page may have more inside it, such as a footnote's number. */
  function search(all, wanted) {
    let start = all.indexOf(wanted);
    if (start >= 0) return [start, start + wanted.length];
    const tail = wanted.slice(-ENDS);
    start = all.indexOf(wanted.slice(0, ENDS));
    const last = all.indexOf(tail, start + wanted.length - tail.length);
    return start >= 0 && last >= 0 ? [start, last + tail.length] : null;
  }

  /** Gives a function from an element and a text to its pieces, `{node, start, end}`, or to null if it is not there. */
  return (parents) => {
    const read = new Map();

    function textOf(element) {
      const nodes = [...leaves(element, parents)];
      const text = nodes.map((node) => node.data ?? "\n").join("");
      const places = [...text.matchAll(new RegExp(LETTER, "gu"))].flatMap(({ 0: letter, index }) =>
        letter.length > 1 ? [index, index + 1] : [index],
      );
      return { nodes, text, places, letters: places.map((place) => text[place]).join("") };
    }

    return (element, quoted) => {
      if (!read.has(element)) read.set(element, textOf(element));
      const { nodes, text, places, letters } = read.get(element);
      const wanted = [...quoted].filter((character) => LETTER.test(character)).join("");
      const found = wanted && search(letters, wanted);
      if (!found) return null;
      let [from, to] = [places[found[0]], places[found[1] - 1] + 1];
      const isMark = (character) => character?.trim() && !LETTER.test(character) && quoted.includes(character);
      while (!LETTER.test(quoted[0]) && isMark(text[from - 1])) from--;
      while (isMark(text[to])) to++;
      let next = 0;
      return nodes.flatMap((node) => {
        const [offset, length] = [next, node.data?.length ?? 1];
        next += length;
        return offset < to && next > from ? { node, start: Math.max(0, from - offset), end: Math.min(length, to - offset) } : [];
      });
    };
  };
})();
