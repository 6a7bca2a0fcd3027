// Writes what the user can see as HTML. Each element carries a number, by which the server names those to keep.

globalThis.hypersliceSnapshot ??= (() => {
  const { children, isInput, style } = globalThis.hypersliceTree;
  const ATTRIBUTES = ["id", "class", "role", "lang", "href", "rel", "src", "alt", "title", "colspan", "rowspan"];
  const UNSEEN = new Set(["script", "style", "noscript", "template", "head", "title", "hyperslice-bar"]);
  const VOID = new Set(["area", "br", "col", "embed", "hr", "img", "source", "track", "wbr"]);
  // Tags whose content an HTML parser would drop, move or take for text.
  const AS_DIV = new Set(["body", "html", "frame", "frameset", "iframe", "object", "plaintext", "xmp"]);

  const escape = (text) => text.replace(/[&<"]/g, (character) => `&#${character.charCodeAt(0)};`);

  function tagOf(element, display) {
    if (AS_DIV.has(element.localName)) return "div";
    if (/^[a-z][a-z0-9]*$/.test(element.localName) && element.localName !== "slot") return element.localName;
    const inline = display === "inline" && !element.shadowRoot && !element.firstElementChild;
    return inline ? "span" : "div";
  }

  function attributesOf(element) {
    return ATTRIBUTES.map((name) => [name, element.getAttribute(name)])
      .filter(([, value]) => value && !/^(data|javascript):/.test(value))
      .map(([name, value]) => ` ${name}="${escape(value)}"`)
      .join("");
  }

  function head() {
    const metas = [...document.querySelectorAll("meta[name=description i], meta[name=robots i]")];
    return (
      `<!doctype html><html lang="${escape(document.documentElement.lang ?? "")}"><head>` +
      `<title>${escape(document.title)}</title><base href="${escape(document.baseURI)}">` +
      metas.map((meta) => `<meta name="${escape(meta.name)}" content="${escape(meta.content)}">`).join("") +
      "</head><body>"
    );
  }

  /** `{html, elements, parents}`: element number n is `elements[n]`, and `parents` maps each to the one around it. */
  return function snapshot() {
    const parts = [head()];
    const elements = [];
    const parents = new Map();

    function write(element, parent) {
      if (UNSEEN.has(element.localName)) return;
      const { display, visibility } = style(element);
      if (display === "none") return;
      if (isInput(element)) {
        if (element.type === "password") parts.push('<input type="password">'); // marks a login page
        return;
      }
      const tag = tagOf(element, display);
      parents.set(element, parent);
      parts.push(`<${tag} data-n="${elements.push(element) - 1}"${attributesOf(element)}>`);
      if (VOID.has(tag)) return;
      for (const child of children(element)) {
        if (child.nodeType === Node.ELEMENT_NODE) write(child, element);
        else if (child.nodeType === Node.TEXT_NODE && visibility === "visible") parts.push(escape(child.data));
      }
      parts.push(`</${tag}>`);
    }

    write(document.body ?? document.documentElement, null);
    return { html: parts.join("").toWellFormed(), elements, parents };
  };
})();
