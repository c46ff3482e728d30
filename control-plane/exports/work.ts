import { type ForgeApi, ForgeError } from '../../plugin/api.ts';
import type { OrgRecords } from '../../plugin/records.ts';
import { describeError } from '../platform/core/log.ts';
import type { ExportProgress } from './tables.ts';
import type { Org } from '../platform/http/route.ts';
import type { Services } from '../platform/services.ts';
import type { Archive } from './archive.ts';

/** What each part of a running export works with. */
export interface Work {
  services: Services;
  org: Org;
  /** The forge as one of the organisation's owners sees it. */
  forge: ForgeApi;
  records: OrgRecords;
  archive: Archive;
  scratch: string;
  signal: AbortSignal;
  report(stage: ExportProgress['stage'], done: number, total: number): Promise<void>;
}

/** Its message is for the organisation's owners. */
export class ExportFailure extends Error {}

/** Says what was being exported when `work` failed. */
export async function exporting<Result>(subject: string, work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (cause) {
    throw new ExportFailure(`${subject}: ${reasonOf(cause)}`, { cause });
  }
}

/** For owners, who are not to learn the server's paths or the forge's inner address. */
export function reasonOf(error: unknown): string {
  if (error instanceof ExportFailure) return error.message;
  const { code, message = '' } = error as Partial<NodeJS.ErrnoException>;
  if (code === 'ENOSPC' || code === 'EDQUOT' || /No space left|Out of diskspace|quota exceeded/.test(message)) {
    return "the server's disk is full";
  }
  if (code === 'EFBIG') return "a file grew larger than the server's disk allows";
  if (error instanceof ForgeError) {
    if (error.cause) return 'the forge did not answer';
    return error.answer ? message.replace(/: .*/s, '') : message;
  }
  if (error instanceof TypeError && /^(fetch failed|terminated)$/.test(message)) return 'the forge did not answer';
  return `an error on the server (${describeError(error).code ?? 'see its log'})`;
}

export async function collect<Item>(items: AsyncIterable<Item>): Promise<Item[]> {
  const all: Item[] = [];
  for await (const item of items) all.push(item);
  return all;
}
