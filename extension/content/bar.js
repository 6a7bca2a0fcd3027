// The bar that says a page is filtered, with the way back. Styles are set as properties, which any page's CSP allows.

globalThis.hypersliceBar ??= (label, undo) => {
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
    `position: fixed; z-index: 2147483647; bottom: 20px; left: 50%; translate: -50%; display: flex; gap: 14px;
     align-items: center; padding: 7px 7px 7px 18px; border-radius: 99px; white-space: nowrap; color: #e4e8ea;
     background: #1b2125; box-shadow: 0 0 0 1px #ffffff30, 0 6px 24px #0005; font: 14px/1.4 system-ui, sans-serif`,
    label,
  );
  const button = make(
    "button",
    `padding: 6px 14px; border: 0; border-radius: 99px; background: #6cc9d2; color: #0c2226; font: inherit;
     font-weight: 600; cursor: pointer`,
    "Show whole page",
  );
  bar.setAttribute("role", "status");
  button.addEventListener("click", undo);
  bar.append(button);
  host.attachShadow({ mode: "open" }).append(bar);
  document.documentElement.append(host);
  return host;
};
