// The API tab, drawn from the server's OpenAPI document.

import { el, fill, scroller } from "./dom.js";
import { errorState } from "./states.js";

export class ReferenceTab {
  constructor(section, { api }) {
    this.api = api;
    this.results = section.querySelector(".results");
  }

  async open() {
    try {
      const { paths } = await (await fetch("openapi.json")).json();
      const cards = Object.entries(paths).flatMap(([path, methods]) =>
        Object.entries(methods)
          .filter(([, operation]) => !operation.tags.includes("extension"))
          .map(([method, operation]) => operationCard(method, path, operation, this.api.hasToken)),
      );
      cards[0].open = true;
      fill(this.results, el("div.stack", cards));
    } catch (error) {
      fill(this.results, errorState(error, () => this.open()));
    }
  }
}

function withCode(text = "") {
  return text.split("`").map((part, at) => (at % 2 ? el("code", part) : part));
}

function operationCard(method, path, { summary, description, parameters = [], requestBody }, hasToken) {
  const body = Object.entries(requestBody?.content["application/json"].schema.properties ?? {});
  const inputs = [...parameters, ...body.map(([name, schema]) => ({ name, schema, description: schema.description }))];
  return el(
    "details.card.operation",
    el("summary", el("span.pill", method.toUpperCase()), el("code", path), el("span.faint", summary)),
    el(
      "div.prose",
      el("p", withCode(description)),
      el("pre", curl(method, path, parameters, requestBody, hasToken)),
      inputs.length > 0 && scroller(el("table", inputs.map(inputRow))),
    ),
  );
}

function curl(method, path, parameters, requestBody, hasToken) {
  const query = parameters.filter((given) => given.example).map(({ name, example }) => `${name}=${example}`).join("&");
  const body = requestBody?.content["application/json"].example;
  const lines = [
    `curl ${method === "get" ? "-N" : `-X ${method.toUpperCase()}`} '${new URL(`.${path.replace("{id}", "ID")}`, location.href)}${query && "?"}${query}'`,
    hasToken && "-H 'Authorization: Bearer TOKEN'",
    body && `-H 'Content-Type: application/json' -d '${JSON.stringify(body)}'`,
  ];
  return lines.filter(Boolean).join(" \\\n  ");
}

function inputRow({ name, description, required, schema }) {
  const kind = schema.enum?.join(", ") ?? schema.type ?? `${schema.oneOf[0].type} or none`;
  const notes = [kind, required && "required", "default" in schema && `default ${schema.default}`].filter(Boolean);
  return el("tr", el("td", el("code", name)), el("td", withCode(description)), el("td.faint", notes.join(" · ")));
}
