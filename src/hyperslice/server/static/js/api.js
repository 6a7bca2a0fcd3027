// Calls to the server.

import { recall, remember } from "./stored.js";

export class ApiError extends Error {
  constructor(kind, message) {
    super(message);
    this.kind = kind;
  }
}

const lost = () => new ApiError("offline", "Check that hyperslice serve is still running.");

export class Api {
  #token = recall("token", null);

  get hasToken() {
    return Boolean(this.#token);
  }

  /** What the server offers. A token, if given, is kept only if it is the right one. */
  async connect(token = this.#token) {
    if (token && !/^[!-~]+$/.test(token)) throw new ApiError("token", "That is not the token.");
    const server = await (await this.#send("server", { token })).json();
    this.#token = token;
    remember("token", token);
    return server;
  }

  async json(path, options) {
    const response = await this.#send(path, options);
    return response.json().catch((error) => Promise.reject(error.name === "AbortError" ? error : lost()));
  }

  /** Starts a search. Gives its id and its events. */
  async search(parameters, signal) {
    const response = await this.#send(`find?${parameters}`, { signal });
    return { id: response.headers.get("Search-Id"), events: serverSentEvents(response.body) };
  }

  async #send(path, { method = "GET", body, signal, token = this.#token } = {}) {
    const headers = token ? { Authorization: `Bearer ${token}` } : {};
    if (body) headers["Content-Type"] = "application/json";
    let response;
    try {
      response = await fetch(`api/${path}`, { method, headers, signal, body: body && JSON.stringify(body) });
    } catch (error) {
      throw error.name === "AbortError" ? error : lost();
    }
    if (response.ok) return response;
    const reply = await response.json().catch(() => ({}));
    throw new ApiError(reply.error_kind ?? "internal", reply.error ?? `The server answered HTTP ${response.status}.`);
  }
}

// EventSource will not do: it cannot send a token or read a refusal, and it would start the search again at its end.
async function* serverSentEvents(body) {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  while (true) {
    const { value, done } = await reader.read().catch((error) => {
      throw error.name === "AbortError" ? error : lost();
    });
    if (done) throw lost();
    const lines = value.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop();
    for (const line of lines.filter((line) => line.startsWith("data:"))) {
      const event = JSON.parse(line.slice("data:".length));
      if (event.event === "error") throw new ApiError(event.error_kind, event.error);
      yield event;
      if (event.event === "done") return;
    }
  }
}
