import { spawn } from "node:child_process";
import { once } from "node:events";
import { binary } from "./harness.js";

/** Runs `body` with the page of `pconv serve`, and the server, whose `said()` gives its standard error. */
export async function serving(open, args, body) {
  const server = spawn(binary, ["serve", ...args], { stdio: ["ignore", "pipe", "pipe"] });
  let said = "";
  server.stderr.on("data", (text) => (said += text));
  server.said = () => said;
  try {
    const [address] = await Promise.race([once(server.stdout, "data"), once(server, "close")]);
    if (typeof address === "number") throw new Error(said);
    const page = await open(`${address}`.trim());
    await body(page, server);
    await page.close();
  } finally {
    server.kill("SIGKILL");
  }
}
