// The console in a browser tab.

/** Waits until the screen and its visible covers have loaded. */
export async function settled(page) {
  await page.locator('main[aria-busy="false"]').waitFor();
  await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve))));
  await page.locator('[aria-busy="true"]').first().waitFor({ state: "detached" });
}

/** Opens `GAME/rest`, signed in with a token. */
export async function openConsole(page, server, address, token = server.adminToken) {
  // Firefox runs this in the blank page too, which has no storage.
  await page.addInitScript((value) => location.host && sessionStorage.setItem("saveslot.token", value), token);
  await page.goto(`${server.url}/console/#/${address}`);
  await settled(page);
}

/** Goes to another screen without loading the page again. */
export async function visit(page, address) {
  await page.evaluate((hash) => location.hash === hash || new Promise((resolve) => {
    addEventListener("hashchange", resolve, { once: true });
    location.hash = hash;
  }), `#/${address}`);
  await settled(page);
}
