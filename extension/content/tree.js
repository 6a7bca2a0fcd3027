// The page's tree as it is drawn: through shadow roots, slots and frames of the same origin.

globalThis.hypersliceTree ??= {
  children(element) {
    if (element.localName === "iframe" || element.localName === "frame") {
      const body = element.contentDocument?.body;
      return body ? [body] : [];
    }
    if (element.localName === "slot" && element.assignedNodes?.().length) return element.assignedNodes();
    return [...(element.shadowRoot ?? element).childNodes];
  },

  style: (element) => element.ownerDocument.defaultView.getComputedStyle(element),

  /** What the user types is neither sent nor touched. */
  isInput: (element) => element.isContentEditable || ["input", "select", "textarea"].includes(element.localName),
};
