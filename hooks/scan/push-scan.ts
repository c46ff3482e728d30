import type { Match, Scanner } from '../../signatures/scanner.ts';
import type { Prefilter } from '../../signatures/prefilter.ts';
import { Deadline } from '../deadline.ts';
import { asFailure, type ScanFailure } from '../failure.ts';
import { gitAddonOf } from '../git/addon.ts';
import { packsIn, readUsualPush } from '../git/direct.ts';
import { Git } from '../git/git.ts';
import { filesOf } from '../git/tree-walk.ts';
import { isAbsent, type RefUpdate, rangesOf } from '../push.ts';
import { attribute, gitHistory, UNKNOWN_HISTORY } from './attribution.ts';
import type { Discoveries, Discovery } from './finding.ts';
import { scanRange } from './range.ts';
import { ObjectScan } from './object-scan.ts';
import { prefilterPack } from './pack-prefilter.ts';

/** The time allowed after a failure for telling which of the values found so far are new. */
const GRACE_SECONDS = 10;
const MOST_TIPS_TO_LIST = 10;
const SHA1_DIGITS = 40;

export interface PushScan extends Discoveries {
  failure?: ScanFailure;
  /** All that was seen, also what the server already has. */
  allMatches(): Match[];
  /** Whether the pushed tips are known to hold none of these. */
  areTipsFreeOf(credentials: Discovery[]): Promise<boolean>;
}

export interface PushScanOptions {
  scanner: Scanner;
  /** Without it, git reads everything and the scanner scans it. */
  prefilter?: Prefilter;
  deadline: Deadline;
  isOverridden: (path: string) => boolean;
  onMatch: (match: Match) => void;
}

/** Finds the credentials that a push newly brings. It never throws: a failure comes with what was found before it. */
export async function scanPush(updates: RefUpdate[], options: PushScanOptions): Promise<PushScan> {
  const { scanner, prefilter, deadline, isOverridden, onMatch } = options;
  const { exact } = rangesOf(updates);
  const tips = tipsOf(updates);
  let git = new Git(deadline, undefined, prefilter && gitAddonOf(prefilter));
  const objectScan = new ObjectScan(git, scanner, onMatch, prefilter);
  let failure: ScanFailure | undefined;
  let inRefNames: Discovery[] = [];

  const startGrace = (error: unknown): void => {
    failure = asFailure(error);
    git.close();
    git = new Git(new Deadline(GRACE_SECONDS));
    objectScan.resumeWith(git);
  };
  const whatIsNew = (): Promise<Discoveries> =>
    attribute(objectScan, gitHistory(git, objectScan, { range: exact, isOverridden })).catch((error) => {
      if (failure) return attribute(objectScan, UNKNOWN_HISTORY);
      startGrace(error);
      return whatIsNew();
    });

  try {
    await scanNewObjects(git, objectScan, updates, options);
    inRefNames = scanNewRefNames(updates, options);
  } catch (error) {
    startGrace(error);
  }

  const found = await whatIsNew();
  git.close();
  return {
    credentials: [...found.credentials, ...inRefNames],
    unscanned: found.unscanned,
    failure,
    allMatches: () => [...objectScan.objects.keys()].flatMap((id) => objectScan.resultOf(id).matches),
    areTipsFreeOf: async (credentials) => !failure && areTipsFreeOf(credentials, tips, objectScan),
  };
}

/** Takes the quickest way that is open. All of them find the same. */
async function scanNewObjects(
  git: Git,
  objectScan: ObjectScan,
  updates: RefUpdate[],
  options: PushScanOptions,
): Promise<void> {
  const { scanner, prefilter, deadline } = options;
  const { superset } = rangesOf(updates);
  const tips = tipsOf(updates);
  const quarantine = process.env.GIT_QUARANTINE_PATH;
  if (!prefilter || !quarantine || tips[0]!.length !== SHA1_DIGITS) return scanRange(git, objectScan, superset, tips);

  const [pack] = packsIn(quarantine);
  if (pack) {
    // Half of the time is kept for the full scan, since only what that finds can block the push.
    objectScan.skip(await prefilterPack(pack, prefilter, scanner, new Deadline(deadline.remainingMs() / 2000)));
    return scanRange(git, objectScan, superset, tips);
  }

  const usual = readUsualPush(gitAddonOf(prefilter), quarantine, updates);
  if (!usual) return scanRange(git, objectScan, superset, tips);
  objectScan.readFrom(usual.read);
  return objectScan.addCommits(usual.commits);
}

function tipsOf(updates: RefUpdate[]): string[] {
  return [...new Set(updates.map(({ newId }) => newId))];
}

function scanNewRefNames(updates: RefUpdate[], { scanner, prefilter, deadline }: PushScanOptions): Discovery[] {
  const names = updates.filter(({ oldId }) => isAbsent(oldId)).map(({ ref }) => ref);
  if (!names.length) return [];
  const text = Buffer.from(names.join('\n'), 'latin1');
  if (prefilter?.isClean(text)) return [];
  const { matches } = deadline.guard(() => scanner.scan(text));
  return matches.map((match) => ({ ...match, line: 1, holder: 'ref name' }));
}

async function areTipsFreeOf(credentials: Discovery[], tips: string[], objectScan: ObjectScan): Promise<boolean> {
  const inEarlierFile = ({ holder, object }: Discovery): boolean =>
    holder === 'file' && object !== undefined && !tips.includes(object);
  if (tips.length > MOST_TIPS_TO_LIST || !credentials.every(inEarlierFile)) return false;
  const values = new Set(credentials.map(({ value }) => value));
  const git = new Git(new Deadline(GRACE_SECONDS));
  try {
    for (const tip of tips) {
      for (const { blob } of await filesOf(git, tip)) {
        if (blob && objectScan.resultOf(blob).matches.some(({ value }) => values.has(value))) return false;
      }
    }
    return true;
  } catch {
    // Only a hint in the message depends on this.
    return false;
  } finally {
    git.close();
  }
}
