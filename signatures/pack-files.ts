import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Engine } from './engines/engine.ts';
import { portableEngine } from './engines/portable.ts';
import { vectorscanEngine } from './engines/vectorscan.ts';
import { loadAddon, loadedAddon } from './native/addon.ts';
import type { Pack } from './pack.ts';

/** The files of a built pack. All but the first two are absent where Vectorscan is. */
export const PACK_FILES = {
  pin: 'pin.json',
  rules: 'pack.json',
  database: 'pack.db',
  shapes: 'pack.shapes',
  addon: 'scanner.node',
  fastPath: 'fast-path',
} as const;

export interface PackPin {
  version: string;
  sha256: string;
  ruleCount: number;
}

/** With a key, its HMAC. The addon reaches the same code in OpenSSL without node:crypto, which is slow to load. */
export function sha256(content: Buffer | string, key?: Buffer): string {
  const bytes = typeof content === 'string' ? Buffer.from(content) : content;
  try {
    const addon = loadedAddon();
    if (addon) return (key ? addon.hmacSha256(key, bytes) : addon.sha256(bytes)).toString('hex');
  } catch {
    // This Node does not export it.
  }
  const { createHash, createHmac } = process.getBuiltinModule('node:crypto');
  return (key ? createHmac('sha256', key) : createHash('sha256')).update(bytes).digest('hex');
}

function sha256WithAddon(addonFolder: string, content: Buffer): string {
  try {
    loadAddon(join(addonFolder, PACK_FILES.addon));
  } catch {
    // It only saves time.
  }
  return sha256(content);
}

export function readPin(folder: string): PackPin {
  return JSON.parse(readFileSync(join(folder, PACK_FILES.pin), 'utf8')) as PackPin;
}

/** Throws when the rules in `folder` are not the pinned ones. */
export function openPack(folder: string, pin: PackPin): { engine: Engine; pack: () => Pack } {
  const json = readFileSync(join(folder, PACK_FILES.rules));
  if (sha256WithAddon(folder, json) !== pin.sha256)
    throw new Error('the signature pack does not have its pinned SHA-256');
  let parsed: Pack | undefined;
  const pack = (): Pack => (parsed ??= JSON.parse(json.toString()) as Pack);
  const database = (): Buffer => readFileSync(join(folder, PACK_FILES.database));
  return { engine: fastestEngine(folder, pin.sha256, database, pack), pack };
}

/** Vectorscan when its addon and the database load, otherwise the portable engine, which finds the same. */
export function fastestEngine(
  addonFolder: string,
  packSha256: string,
  database: () => Buffer,
  pack: () => Pack,
): Engine {
  try {
    const labelled = database();
    if (labelled.toString('latin1', 0, packSha256.length) === packSha256) {
      return vectorscanEngine(join(addonFolder, PACK_FILES.addon), labelled.subarray(packSha256.length), pack);
    }
  } catch {
    // Not built here, or built for another machine. `doctor` reports the engine in use.
  }
  return portableEngine(pack());
}
