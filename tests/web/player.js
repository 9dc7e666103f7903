// The story's player, in a page. See tests/bindings/story.js.
import { join } from "node:path";
import { kill, launch } from "./project.js";

/** Runs in the page. */
async function perform({ verb, slot, name, ...given }) {
  const { store, Store } = window;
  const verbs = {
    async open() {
      const { server, game, device, format, platform_user: platformUser } = given;
      const upgrades = [(old) => `${old.text()} (upgraded)`];
      window.store = await Store.open({ folder: "story", server, game, device, format, platformUser, upgrades });
      window.heard = (type, wanted) => new Promise((resolve) => window.store.on(type, (event) => event.name === wanted && resolve()));
      window.unlocked = window.heard("unlocked", "secret");
    },
    refresh: () => store.refresh(),
    flush: () => store.flush(),
    save: () => store.save(slot, given.text),
    load: () => store.load(slot).then((save) => ({ status: save.status, text: save.text?.() })),
    sides: async () => ({ texts: await Promise.all((await store.sides(slot)).map(async (side) => (await store.peek(side)).text())) }),
    choose: async () => ({ status: (await store.choose((await store.sides(slot))[given.side])) ? "ok" : "conflict" }),
    add_stat: () => void store.updateStat(name, given.value),
    stat: async () => ({ value: await store.stat(name) }),
    unlock: () => store.unlock(name),
    is_unlocked: async () => ({ value: await store.isUnlocked(name) }),
    await: () => (given.event === "unlocked" ? window.unlocked : window.heard(given.event, name)),
    pairing_code: () => store.pairingCode().then((outcome) => ({ ...outcome, ...outcome.result })),
    sign_in: () => store.signIn({ pairingCode: given.pairing_code, provider: given.provider, ticket: given.ticket, guestData: "merge" }),
    set_display_name: () => store.setDisplayName(name),
    async leaderboard() {
      const { status, result } = await store.leaderboard(name);
      return { status, rows: result.entries.map(({ rank, player, value }) => ({ rank, name: player.display_name, value })) };
    },
    close: () => store.close(),
  };
  try {
    return { status: "ok", ...(await verbs[verb]()) };
  } catch (error) {
    return { status: error.status, detail: error.message };
  }
}

export const webBinding = (project) => async (folder) => {
  const context = await launch(join(folder, "profile"));
  const [page] = context.pages();
  await page.goto(project.url);
  const send = (command) => page.evaluate(perform, command);
  return { send, quit: () => send({ verb: "close" }).then(() => context.close()), kill: () => kill(context) };
};
