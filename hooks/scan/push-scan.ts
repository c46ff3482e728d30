import type { Match, Scanner } from '../../signatures/scanner.ts';
import type { Screen } from '../../signatures/screen.ts';
import { Deadline } from '../deadline.ts';
import { asFailure, type ScanFailure } from '../failure.ts';
import { packsIn, readUsualPush } from '../git/direct.ts';
import { Git } from '../git/git.ts';
import { filesOf } from '../git/tree-walk.ts';
import { isAbsent, type RefUpdate, rangesOf } from '../push.ts';
import { attribute, gitHistory, UNKNOWN_HISTORY } from './attribution.ts';
import type { Discoveries, Discovery } from './finding.ts';
import { surveyRange } from './range.ts';
import { Survey } from './survey.ts';
import { sweepPack } from './sweep.ts';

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
  screen?: Screen;
  deadline: Deadline;
  isOverridden: (path: string) => boolean;
  onMatch: (match: Match) => void;
}

/** Finds the credentials that a push newly brings. It never throws: a failure comes with what was found before it. */
export async function scanPush(updates: RefUpdate[], options: PushScanOptions): Promise<PushScan> {
  const { scanner, screen, deadline, isOverridden, onMatch } = options;
  const { exact } = rangesOf(updates);
  const tips = tipsOf(updates);
  let git = new Git(deadline, undefined, screen?.addon);
  const survey = new Survey(git, scanner, onMatch, screen);
  let failure: ScanFailure | undefined;
  let inRefNames: Discovery[] = [];

  const startGrace = (error: unknown): void => {
    failure = asFailure(error);
    git.close();
    git = new Git(new Deadline(GRACE_SECONDS));
    survey.resumeWith(git);
  };
  const whatIsNew = (): Promise<Discoveries> =>
    attribute(survey, gitHistory(git, survey, { range: exact, isOverridden })).catch((error) => {
      if (failure) return attribute(survey, UNKNOWN_HISTORY);
      startGrace(error);
      return whatIsNew();
    });

  try {
    await surveyPush(git, survey, updates, options);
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
    allMatches: () => [...survey.objects.keys()].flatMap((id) => survey.resultOf(id).matches),
    areTipsFreeOf: async (credentials) => !failure && areTipsFreeOf(credentials, tips, survey),
  };
}

/** Takes the quickest way that is open. All of them find the same. */
async function surveyPush(git: Git, survey: Survey, updates: RefUpdate[], options: PushScanOptions): Promise<void> {
  const { scanner, screen, deadline } = options;
  const { superset } = rangesOf(updates);
  const tips = tipsOf(updates);
  const quarantine = process.env.GIT_QUARANTINE_PATH;
  if (!screen || !quarantine || tips[0]!.length !== SHA1_DIGITS) return surveyRange(git, survey, superset, tips);

  const [pack] = packsIn(quarantine);
  if (pack) {
    // Half of the time is kept for the survey, since only what that finds can block the push.
    survey.skip(await sweepPack(pack, screen, scanner, new Deadline(deadline.remainingMs() / 2000)));
    return surveyRange(git, survey, superset, tips);
  }

  const usual = readUsualPush(screen.addon, quarantine, updates);
  if (!usual) return surveyRange(git, survey, superset, tips);
  survey.readFrom(usual.read);
  return survey.addCommits(usual.commits);
}

function tipsOf(updates: RefUpdate[]): string[] {
  return [...new Set(updates.map(({ newId }) => newId))];
}

function scanNewRefNames(updates: RefUpdate[], { scanner, screen, deadline }: PushScanOptions): Discovery[] {
  const names = updates.filter(({ oldId }) => isAbsent(oldId)).map(({ ref }) => ref);
  if (!names.length) return [];
  const text = Buffer.from(names.join('\n'), 'latin1');
  if (screen?.isClean(text)) return [];
  const { matches } = deadline.guard(() => scanner.scan(text));
  return matches.map((match) => ({ ...match, line: 1, holder: 'ref name' }));
}

async function areTipsFreeOf(credentials: Discovery[], tips: string[], survey: Survey): Promise<boolean> {
  const inEarlierFile = ({ holder, object }: Discovery): boolean =>
    holder === 'file' && object !== undefined && !tips.includes(object);
  if (tips.length > MOST_TIPS_TO_LIST || !credentials.every(inEarlierFile)) return false;
  const values = new Set(credentials.map(({ value }) => value));
  const git = new Git(new Deadline(GRACE_SECONDS));
  try {
    for (const tip of tips) {
      for (const { blob } of await filesOf(git, tip)) {
        if (blob && survey.resultOf(blob).matches.some(({ value }) => values.has(value))) return false;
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
