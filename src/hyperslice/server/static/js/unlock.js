// Reaching a server that may want its token.

/** What the server offers, once the user has given the token, if one is needed. */
export async function unlock(api) {
  // A browser loads nothing when only the end of the address changes.
  addEventListener("hashchange", () => location.hash.startsWith("#token=") && location.reload());
  const given = /^#token=(.+)/.exec(location.hash)?.[1];
  if (given) history.replaceState(history.state, "", location.pathname + location.search);
  return (await connect(api, [...(given ? readings(given) : []), undefined])) ?? askForToken(api);
}

/** A token in an address may have been escaped or not. A + in it is itself. */
function readings(given) {
  return new Set([new URLSearchParams(`token=${given.replace(/[+&]/g, encodeURIComponent)}`).get("token"), given]);
}

/** Null if none of the tokens is the right one. */
async function connect(api, tokens) {
  for (const token of tokens) {
    try {
      return await api.connect(token);
    } catch (error) {
      if (error.kind !== "token") throw error;
    }
  }
  return null;
}

function askForToken(api) {
  const dialog = document.getElementById("token");
  const form = dialog.querySelector("form");
  dialog.onclose = () => dialog.showModal();
  dialog.showModal();
  return new Promise((resolve) => {
    form.onsubmit = async (event) => {
      event.preventDefault();
      try {
        const server = await connect(api, readings(form.elements.token.value.trim().replace(/^.*#token=/, "")));
        if (!server) throw new Error("That is not the token.");
        dialog.onclose = null;
        dialog.close();
        resolve(server);
      } catch (error) {
        form.querySelector(".wrong").textContent = error.message;
      }
    };
  });
}
