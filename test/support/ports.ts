import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { freePort } from '../../plugin/host/ports.ts';

/** Below the range from which the kernel hands out ports, so that no other program is given one meanwhile. */
const [FIRST, END] = [20_000, 32_768];

/** A port that stays this process's on every loopback address, however late it listens, and across restarts. */
export async function reservePort() {
  for (;;) {
    const port = randomInt(FIRST, END);
    try {
      // An abstract socket is the claim that other test files see. It ends with the process.
      await once(createServer().listen(`\0forgeward-test-port-${port}`).unref(), 'listening');
      return await freePort(port);
    } catch (error) {
      if (!/in use/.test(error.message)) throw error;
    }
  }
}
