// Starts the page.

import { Api } from "./api.js";
import { fill } from "./dom.js";
import { FindTab } from "./find/tab.js";
import { placeIcons } from "./icons.js";
import { ProfileTab } from "./profile.js";
import { RankTab } from "./rank.js";
import { ReadTab } from "./read.js";
import { ReferenceTab } from "./reference.js";
import { Router } from "./router.js";
import { errorState } from "./states.js";
import { unlock } from "./unlock.js";

const TABS = { find: FindTab, rank: RankTab, read: ReadTab, profile: ProfileTab, reference: ReferenceTab };

async function start() {
  const api = new Api();
  const router = new Router();
  placeIcons();
  let server;
  try {
    server = await unlock(api);
  } catch (error) {
    fill(document.querySelector("main"), errorState(error, () => location.reload()));
    return;
  }
  for (const [name, Tab] of Object.entries(TABS)) {
    router.tabs[name] = new Tab(document.getElementById(name), { api, server, router });
  }
  router.start();
  addEventListener("keydown", (event) => {
    const form = router.tabs[router.current].form;
    if (event.key !== "/" || !form || event.target.matches("input, textarea, select")) return;
    event.preventDefault();
    form.focus();
  });
}

start();
