// node screenshot.js FILE.png      the picture in the README
// node screenshot.js FOLDER all    every screen: light, dark and narrow
import { launchBrowser, startServer } from "../support.js";
import { createDemo } from "./demo.js";
import { openConsole, visit } from "./page.js";

const [output, all] = process.argv.slice(2);
const LOOKS = {
  light: { colorScheme: "light", viewport: { width: 1280, height: 800 } },
  dark: { colorScheme: "dark", viewport: { width: 1280, height: 1010 } },
  narrow: { colorScheme: "light", viewport: { width: 380, height: 1100 } },
};

const [server, browser] = await Promise.all([startServer(), launchBrowser()]);
try {
  const { game, screens } = await createDemo(server);
  for (const look of all ? Object.keys(LOOKS) : ["dark"]) {
    const page = await browser.newPage(LOOKS[look]);
    await openConsole(page, server, game.id);
    for (const name of all ? Object.keys(screens) : ["Slot"]) {
      await visit(page, `${game.id}/${screens[name]}`);
      await page.screenshot({ path: all ? `${output}/${look}-${name.replace(/\W/g, "-")}.png` : output });
    }
  }
} finally {
  await Promise.all([browser.close(), server.stop()]);
}
