import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Engine } from './find.ts';

/** Go's tools take this from a file in the configuration folder, and from no variable. */
export async function switchOffGoTelemetry(configFolder: string): Promise<void> {
  const folder = join(configFolder, 'go', 'telemetry');
  await mkdir(folder, { recursive: true });
  await writeFile(join(folder, 'mode'), 'off');
}

/** All that an engine sees. Nothing is inherited, since the server's own environment holds secrets. */
export async function prepareEnvironment(engine: Engine, home: string): Promise<Record<string, string>> {
  const [config, temporary] = [join(home, '.config'), join(home, 'tmp')];
  await Promise.all([switchOffGoTelemetry(config), mkdir(temporary)]);
  // A little under the bound, so that the collectors work harder before it is met.
  const heapMb = Math.ceil(engine.memoryMb * 0.8);
  return {
    PATH: `${join(engine.folder, 'bin')}:/usr/bin:/bin`,
    HOME: home,
    XDG_CONFIG_HOME: config,
    TMPDIR: temporary,
    LANG: 'C.UTF-8',
    NO_COLOR: '1',
    GOMEMLIMIT: `${heapMb}MiB`,
    NODE_OPTIONS: `--max-old-space-size=${heapMb}`,
    PYTHONNOUSERSITE: '1',
    PYTHONSAFEPATH: '1',
    SYFT_CHECK_FOR_APP_UPDATE: 'false',
    SEMGREP_SEND_METRICS: 'off',
    SEMGREP_ENABLE_VERSION_CHECK: '0',
  };
}
