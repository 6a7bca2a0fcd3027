// Reaching a server that may want its token.

/** What the server offers, once the user has given the token, if one is needed. */
export async function unlock(api) {
  const given = /^#token=(.+)/.exec(location.hash)?.[1];
  if (given) history.replaceState(history.state, "", location.pathname + location.search);
  const attempts = given ? [new URLSearchParams(`token=${given}`).get("token"), undefined] : [undefined];
  for (const token of attempts) {
    try {
      return await api.connect(token);
    } catch (error) {
      if (error.kind !== "token") throw error;
    }
  }
  return askForToken(api);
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
        const server = await api.connect(form.elements.token.value.trim().replace(/^.*#token=/, ""));
        dialog.onclose = null;
        dialog.close();
        resolve(server);
      } catch (error) {
        form.querySelector(".wrong").textContent = error.kind === "token" ? "That is not the token." : error.message;
      }
    };
  });
}
