import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { ENGINES, type EngineHost, type EngineName, folderOf } from './catalog.ts';

const DEFAULT_MEMORY_MB = 2048;

/** Written last, so that an interrupted installation is not taken for an engine. */
export const COMPLETE_MARK = '.complete';

export interface Engine {
  name: EngineName;
  version: string;
  folder: string;
  command: string[];
  memoryMb: number;
  /** Folders that it must never be able to read whole. */
  guarded: string[];
}

/** The engine as it is or would be installed. */
export function engineAt(host: EngineHost, name: EngineName): Engine {
  const folder = folderOf(host, name);
  const { version, command } = ENGINES[name];
  const memoryMb = host.settings.FORGEWARD_ENGINE_MEMORY_MB ?? DEFAULT_MEMORY_MB;
  const guarded = [host.home, resolve(host.home, host.settings.FORGEWARD_SHARED_DIR ?? 'shared')];
  return { name, version, folder, command: command.map((path) => join(folder, path)), memoryMb, guarded };
}

/** Undefined when the engine is off. PATH is not searched: flags and output differ between versions. */
export function findEngine(host: EngineHost, name: EngineName): Engine | undefined {
  const engine = engineAt(host, name);
  return [join(engine.folder, COMPLETE_MARK), ...engine.command].every(existsSync) ? engine : undefined;
}

export function whyOff(name: EngineName): string {
  const { version, purpose } = ENGINES[name];
  return `${name} ${version} is not installed, so ${purpose} is off: run "forgeward engines install ${name}"`;
}
