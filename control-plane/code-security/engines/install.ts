import { mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../../plugin/host/files.ts';
import { tryLock } from '../../../plugin/host/lock.ts';
import { ENGINES, type EngineHost, type EngineName, enginesFolder } from './catalog.ts';
import { COMPLETE_MARK, type Engine, engineAt, findEngine } from './find.ts';
import { describeEnding, runEngine } from './run.ts';
import { findSandbox } from './sandbox.ts';
import { SOURCES } from './sources.ts';

const remove = (path: string): Promise<void> => rm(path, { recursive: true, force: true });

/** Why the engine does not run here, if it does not. */
export async function faultOfEngine(engine: Engine): Promise<string | undefined> {
  const run = await runEngine(engine, ENGINES[engine.name].probe, { timeoutMs: 60_000 });
  return run.code === 0 ? undefined : describeEnding(engine, run);
}

async function fetchEngine(engine: Engine): Promise<void> {
  const scratch = `${engine.folder}.scratch`;
  await Promise.all([remove(engine.folder), remove(scratch)]);
  try {
    await mkdir(scratch);
    await SOURCES[engine.name](engine, scratch);
    const fault = await faultOfEngine(engine);
    // An image may be built where there is no sandbox, and run where there is one.
    if (fault && (await findSandbox())) throw new Error(fault);
    await writeFile(join(engine.folder, COMPLETE_MARK), '');
  } catch (cause) {
    await remove(engine.folder);
    throw new Error(`cannot install ${engine.name} ${engine.version}: ${messageOf(cause)}`, { cause });
  } finally {
    await remove(scratch);
  }
}

/** Does nothing when the engine is there. Its folder is written into it, so it is built in place and callers take turns. */
export async function installEngine(host: EngineHost, name: EngineName): Promise<Engine> {
  const engine = engineAt(host, name);
  while (!findEngine(host, name)) {
    await mkdir(enginesFolder(host), { recursive: true });
    const release = tryLock(`${engine.folder}.lock`);
    try {
      if (!release) await sleep(200);
      else if (!findEngine(host, name)) await fetchEngine(engine);
    } finally {
      release?.();
    }
  }
  return engine;
}
