// The bar that says a page is filtered, with the way back. Styles are set as properties, which any page's CSP allows.

/** `step`, if given, moves by so many passages. Gives the bar's `host` element, and its `label`. */
globalThis.hypersliceBar ??= (undo, step) => {
  const make = (tag, css, text = "") => {
    const element = document.createElementNS("http://www.w3.org/1999/xhtml", tag);
    element.style.cssText = css;
    element.textContent = text;
    return element;
  };
  // Its height lets the last line scroll clear of the bar.
  const host = make("hyperslice-bar", "all: initial !important; display: block !important; height: 80px !important");
  const bar = make(
    "div",
    `position: fixed; z-index: 2147483647; bottom: 20px; left: 50%; translate: -50%; display: flex; gap: 6px;
     align-items: center; padding: 7px 7px 7px 18px; border-radius: 99px; white-space: nowrap; color: #e4e8ea;
     background: #1b2125; box-shadow: 0 0 0 1px #ffffff30, 0 6px 24px #0005; font: 14px/1.4 system-ui, sans-serif`,
  );
  const button = (text, name, colours, action) => {
    const css = "padding: 6px 14px; border: 0; border-radius: 99px; font: inherit; font-weight: 600; cursor: pointer";
    const element = make("button", `${css}; ${colours}`, text);
    element.ariaLabel = element.title = name;
    element.addEventListener("click", action);
    return element;
  };
  const label = make("span", "margin-right: 8px; font-variant-numeric: tabular-nums");
  label.setAttribute("role", "status");
  bar.append(label);
  if (step) {
    const plain = "background: #303a41; color: inherit";
    bar.append(button("‹", "Previous passage", plain, () => step(-1)), button("›", "Next passage", plain, () => step(1)));
  }
  bar.append(button("Show whole page", "Show whole page", "background: #6cc9d2; color: #0c2226", undo));
  host.attachShadow({ mode: "open" }).append(bar);
  document.documentElement.append(host);
  return { host, label };
};
