import type { Match, Scanner } from '../../signatures/scanner.ts';
import { Deadline } from '../deadline.ts';
import { asFailure, type ScanFailure } from '../failure.ts';
import { commitsIn, filesOf, type Range } from '../git/changes.ts';
import { Git } from '../git/git.ts';
import { isAbsent, type RefUpdate, rangesOf } from '../push.ts';
import { attribute, gitHistory, UNKNOWN_HISTORY } from './attribution.ts';
import type { Discoveries, Discovery } from './finding.ts';
import { Survey } from './survey.ts';

/** The time allowed after a failure for telling which of the values found so far are new. */
const GRACE_SECONDS = 10;
const MOST_TIPS_TO_LIST = 10;

export interface PushScan extends Discoveries {
  failure?: ScanFailure;
  /** All that was seen, also what the server already has. */
  allMatches(): Match[];
  /** Whether the pushed tips are known to hold none of these. */
  areTipsFreeOf(credentials: Discovery[]): Promise<boolean>;
}

export interface PushScanOptions {
  scanner: Scanner;
  deadline: Deadline;
  isOverridden: (path: string) => boolean;
  onMatch: (match: Match) => void;
}

/** Finds the credentials that a push newly brings. It never throws: a failure comes with what was found before it. */
export async function scanPush(updates: RefUpdate[], options: PushScanOptions): Promise<PushScan> {
  const { scanner, deadline, isOverridden, onMatch } = options;
  const { superset, exact } = rangesOf(updates);
  const tips = [...new Set(updates.map(({ newId }) => newId))];
  let git = new Git(deadline);
  const survey = new Survey(git, scanner, onMatch);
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
    await surveyRange(git, survey, superset, tips);
    inRefNames = deadline.guard(() => scanNewRefNames(updates, scanner));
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

/** Surveys every commit of a range, and whatever else its tips name. */
export async function surveyRange(
  git: Git,
  survey: Survey,
  range: Range,
  tips: string[],
  onCommits?: (count: number) => void,
): Promise<void> {
  const unseenTips = new Set(tips);
  const { isSmallPush } = survey.warmUp();
  for await (const commits of commitsIn(git, range, isSmallPush)) {
    await survey.addCommits(commits);
    for (const { id } of commits) unseenTips.delete(id!);
    onCommits?.(commits.length);
  }
  await survey.addTips([...unseenTips]);
}

function scanNewRefNames(updates: RefUpdate[], scanner: Scanner): Discovery[] {
  const names = updates.filter(({ oldId }) => isAbsent(oldId)).map(({ ref }) => ref);
  const { matches } = scanner.scan(Buffer.from(names.join('\n'), 'latin1'));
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
  }
}
