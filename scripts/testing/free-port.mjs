// A test's server binds its port a moment after the port was chosen. If another test's server took it meanwhile, the test
// would talk to that one. So ports come from below the range that the system hands out, and each is claimed with a file.
import { randomInt } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const CLAIMS = fileURLToPath(new URL("../../node_modules/.cache/test-ports", import.meta.url));
const CLAIM_MS = 10 * 60_000;
const [PORT_MIN, PORT_END] = [10_000, 32_768];
const ATTEMPTS = 1000;

function claim(port) {
  const path = join(CLAIMS, String(port));
  const isStale = statSync(path, { throwIfNoEntry: false })?.mtimeMs < Date.now() - CLAIM_MS;
  writeFileSync(path, "", { flag: isStale ? "w" : "wx" });
}

/** A loopback port that is free, and that no other test will be given for a while. */
export async function freePort() {
  mkdirSync(CLAIMS, { recursive: true });
  for (let attempt = 1; ; attempt++) {
    const port = randomInt(PORT_MIN, PORT_END);
    try {
      claim(port);
      const listener = createServer().listen(port, "127.0.0.1");
      await once(listener, "listening");
      await once(listener.close(), "close");
      return port;
    } catch (error) {
      if (attempt === ATTEMPTS) throw error;
    }
  }
}
