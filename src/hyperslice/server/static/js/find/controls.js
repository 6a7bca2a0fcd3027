// Keeps the Find form true: each control shows what the search will do.

const RANKING = ["semantic", "profile", "expand", "stop_early", "index"];
const BUDGET = ["time", "max_pages", "order"];

export function keepInForce(form, server) {
  const [slider, order] = [form.field("tolerance"), form.field("order")];
  form.field("time").placeholder = Math.min(10, server.limits.time);
  form.field("max_pages").placeholder = Math.min(100, server.limits.pages);

  form.element.addEventListener("input", ({ target }) => {
    if (order.value === "distance" && slider.value < 0) {
      // This order follows the links inside exact slices, so it cannot go with the best passages.
      if (target === slider) order.value = "";
      else slider.value = 0;
    }
    const exact = slider.value >= 0;
    form.field("stop_early").defaultChecked = !exact && BUDGET.every((name) => !form.field(name).value);
    for (const name of RANKING) {
      const lacking = name === "semantic" && !server.semantic && "This server cannot match by meaning, or its settings turn that off.";
      form.suspend(name, lacking || (exact && "This is for “Best passages”, at the left of Tolerance."));
    }
    form.suspend("site_search", order.value && "This is for following the most promising links first.");
    form.suspend("drop_template", !exact && "“Best passages” sees to menus and footers by itself.");
    form.field("max_words").placeholder = exact ? "No limit" : 1000;
    describe(slider);
  });
}

/** The request for what the form shows. The server's own default scope depends on the order. */
export function requestFor(parameters) {
  const request = new URLSearchParams(parameters);
  if (request.has("order") && !request.has("scope")) request.set("scope", "site");
  return `${request}&html=true&reports=true`;
}

function describe(slider) {
  const steps = Number(slider.value);
  const text = ["Best passages", "0 · every match"][steps + 1] ?? `${steps} · with context`;
  document.getElementById("tolerance-value").textContent = text;
  slider.setAttribute("aria-valuetext", text);
  slider.style.setProperty("--filled", `${((steps - slider.min) / (slider.max - slider.min)) * 100}%`);
}
