// The options page: pairing, and the switch that feeds the profile.

import { isLearning, startLearning, stopLearning } from "./lib/learning.js";
import { call, pair, pairing, serverOrigin, unpair } from "./lib/server.js";

const $ = (id) => document.getElementById(id);

function report(message, error = false) {
  $("status").textContent = message;
  $("status").classList.toggle("error", error);
}

function linkToCode() {
  try {
    $("get-code").href = `${serverOrigin($("server").value)}/extension`;
  } catch {
    $("get-code").removeAttribute("href"); // until the address is whole
  }
}

async function showLearning() {
  const learning = await isLearning();
  const { learned = "" } = await chrome.storage.local.get("learned");
  $("learn").checked = learning;
  $("learned").textContent = learning ? learned : "";
}

async function showPairing() {
  const { server, key } = await pairing();
  const problem = key && (await call("status").then(() => null, (error) => error));
  const paired = Boolean(key) && !problem?.unpaired;
  $("server").value = $("paired-server").textContent = server;
  linkToCode();
  $("pairing").hidden = paired;
  $("paired").hidden = !paired;
  $("learn").disabled = !paired && !$("learn").checked;
  report(problem?.message ?? "", true);
  if (!paired) $("code").focus();
}

$("server").addEventListener("input", linkToCode);

$("pairing").addEventListener("submit", async (event) => {
  event.preventDefault();
  report("Pairing…");
  try {
    await pair($("server").value, $("code").value);
  } catch (error) {
    return report(error.message, true);
  }
  $("code").value = "";
  await showPairing();
});

$("unpair").addEventListener("click", async () => {
  await stopLearning();
  await unpair();
  await showLearning();
  await showPairing();
});

$("learn").addEventListener("change", async () => {
  await ($("learn").checked ? startLearning() : stopLearning());
  await showLearning();
});

chrome.storage.local.onChanged.addListener((changes) => changes.learned && showLearning());

const [command] = await chrome.commands.getAll();
if (command?.shortcut) $("shortcut").textContent = ` or press ${command.shortcut}`;
await showLearning();
await showPairing();
