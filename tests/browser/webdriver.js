// As much of WebDriver as the tests in Firefox need. Playwright drives only its own build of Firefox.

import { spawn } from "node:child_process";

/** The codes of keys that have no character. */
export const KEYS = { enter: "\uE007", escape: "\uE00C", down: "\uE015" };

/** Starts geckodriver and a headless Firefox. */
export async function startFirefox() {
  const driver = spawn("geckodriver", ["--port", "0", "--websocket-port", "0"], { stdio: ["ignore", "pipe", "ignore"] });
  const host = await new Promise((resolve, reject) => {
    driver.on("error", reject);
    driver.stdout.on("data", (text) => resolve(/Listening on (\S+)/.exec(text)?.[1]));
  });
  async function send(method, path, body) {
    const answer = await fetch(`http://${host}${path}`, { method, headers: { "Content-Type": "application/json" }, body: body && JSON.stringify(body) });
    const { value } = await answer.json();
    if (!answer.ok) throw new Error(`${path}: ${value.message}`);
    return value;
  }
  const options = { "moz:firefoxOptions": { args: ["-headless", "-width", "1280", "-height", "900"] } };
  const { sessionId } = await send("POST", "/session", { capabilities: { alwaysMatch: options } }).catch((error) => {
    driver.kill();
    throw error;
  });
  const post = (path, body) => send("POST", `/session/${sessionId}${path}`, body);
  const run = (action, ...args) => post("/execute/sync", { script: `return (${action})(...arguments)`, args });

  return {
    open: (url) => post("/url", { url }),
    back: () => post("/back", {}),
    /** Runs a function in the page. */
    run,
    text: (selector) => run((wanted) => document.querySelector(wanted)?.textContent, selector),
    type(...texts) {
      const actions = [...texts.join("")].flatMap((value) => ["keyDown", "keyUp"].map((type) => ({ type, value })));
      return post("/actions", { actions: [{ type: "key", id: "keyboard", actions }] });
    },
    /** Clicks the middle of the first element in view that has this text. */
    async click(selector, text = "") {
      const middleOf = (wanted, part) => {
        const fitting = [...document.querySelectorAll(wanted)].filter((each) => each.textContent.includes(part));
        const { x, y, width, height } = fitting.map((each) => each.getBoundingClientRect()).find((box) => box.width > 0);
        return { x: Math.round(x + width / 2), y: Math.round(y + height / 2) };
      };
      const move = { type: "pointerMove", ...(await run(middleOf, selector, text)) };
      const actions = [move, { type: "pointerDown", button: 0 }, { type: "pointerUp", button: 0 }];
      return post("/actions", { actions: [{ type: "pointer", id: "mouse", actions }] });
    },
    async close() {
      await send("DELETE", `/session/${sessionId}`).finally(() => driver.kill());
    },
  };
}
