// The client of the local hyperslice server. Every request of the extension leaves from here.

export const DEFAULT_SERVER = "http://127.0.0.1:8765";

const PRIVATE =
  "This site has a private address. To search its pages, stop the server and start it again with " +
  "“hyperslice serve --allow-private”.";

/** A failure that the user can act on. `unpaired` says that pairing is the remedy. */
export class ServerError extends Error {
  constructor(message, { unpaired = false } = {}) {
    super(message);
    this.unpaired = unpaired;
  }
}

/** The origin of an address as people type it: with or without http://, a path, or only the port. */
export function serverOrigin(typed) {
  const text = typed.trim().replace(/^:?(\d+)$/, "127.0.0.1:$1");
  const address = text.includes("://") ? text : `http://${text}`;
  const url = URL.canParse(address) ? new URL(address) : null;
  if (url?.protocol !== "http:" || !["127.0.0.1", "localhost"].includes(url.hostname)) {
    throw new ServerError(`The server must be on this computer, at an address like ${DEFAULT_SERVER}.`);
  }
  return url.origin;
}

async function post({ server, key }, route, body, signal) {
  const absent = new ServerError(`No hyperslice server answers at ${server}. Start it with “hyperslice serve”.`);
  let response;
  try {
    response = await fetch(`${server}/api/extension/${route}`, {
      method: "POST",
      headers: { "Content-Type": "application/json", ...(key && { Authorization: `Bearer ${key}` }) },
      body: JSON.stringify(body),
      credentials: "omit",
      redirect: "error",
      signal,
    });
  } catch (error) {
    throw signal?.aborted ? error : absent;
  }
  if (!/json|event-stream/.test(response.headers.get("Content-Type"))) throw absent; // some other program
  if (response.ok) return response;
  const { error, error_kind: kind } = await response.json().catch(() => ({}));
  if (kind === "private") throw new ServerError(PRIVATE);
  throw typeof error === "string" ? new ServerError(sentence(error), { unpaired: response.status === 401 }) : absent;
}

export function sentence(message) {
  return message.charAt(0).toUpperCase() + message.slice(1) + (/[.?!]$/.test(message) ? "" : ".");
}

/** `{server, key}`, where `key` is missing until the extension is paired. */
export async function pairing() {
  const { server = DEFAULT_SERVER, key } = await chrome.storage.local.get(["server", "key"]);
  return { server, key };
}

export async function pair(address, code) {
  const server = serverOrigin(address);
  const name = location.protocol === "moz-extension:" ? "Firefox" : "Chromium";
  const { key } = await (await post({ server }, "pair", { code, name })).json();
  await chrome.storage.local.set({ server, key });
}

/** Forget the key, and have the server forget it too if it is running. */
export async function unpair() {
  await call("unpair").catch(() => {});
  await chrome.storage.local.remove("key");
}

export async function call(route, body = {}, signal = undefined) {
  return (await post(await pairing(), route, body, signal)).json();
}

/** Yield the data of each server-sent event. Aborting `signal` cancels the work on the server. */
export async function* stream(route, body, signal) {
  const response = await post(await pairing(), route, body, signal);
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let pending = "";
  for (;;) {
    const { done, value } = await reader.read().catch((error) => {
      throw signal.aborted ? error : new ServerError("The connection to the server was lost.");
    });
    if (done) return;
    const lines = (pending + value).split("\n");
    pending = lines.pop();
    yield* lines.filter((line) => line.startsWith("data:")).map((line) => JSON.parse(line.slice(5)));
  }
}
