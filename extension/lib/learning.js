// The switch that feeds visited pages to the profile. It is on only while the user's choice and the permission agree.

const ALL_SITES = { origins: ["http://*/*", "https://*/*"] };

export async function isLearning() {
  const { learn } = await chrome.storage.local.get("learn");
  return learn === true && (await chrome.permissions.contains(ALL_SITES));
}

/** Must be called straight from a click, or the browser will not ask. Resolves to whether the user agreed. */
export async function startLearning() {
  const learn = await chrome.permissions.request(ALL_SITES);
  await chrome.storage.local.set({ learn });
  return learn;
}

export async function stopLearning() {
  await chrome.storage.local.remove(["learn", "learned"]);
  await chrome.permissions.remove(ALL_SITES);
}
