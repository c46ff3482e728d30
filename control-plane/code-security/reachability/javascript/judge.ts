import { posix } from 'node:path';
import type { AffectedFunctions } from '../affected/format.ts';
import {
  type Outcome,
  reachable,
  type JavaScriptEvidence,
  type ScriptFrame,
  unknown,
  unreachable,
} from '../verdict.ts';
import type { Answer } from './jelly.ts';
import { type Installation, idOf, projectOf } from './lockfile.ts';
import type { Tree } from './prepare.ts';
import type { Doubt, Use } from './import-graph.ts';

export interface Subject {
  name: string;
  version: string;
  affected?: AffectedFunctions;
}

const isBelow = (folder: string, file: string): boolean => folder === '.' || file.startsWith(`${folder}/`);

function mayReach({ subpath, names }: Use, { functions, module_per_function }: AffectedFunctions): boolean {
  if (subpath === 'package.json') return false;
  const module = posix.basename(subpath).replace(/\.[cm]?js$/, '');
  // The list names the public ways in, and an inner module may be another.
  if (subpath && (!module_per_function || module.startsWith('_'))) return true;
  return [module, ...names].some((name) => functions.includes(name));
}

/** Whether trouble in a file touches what this lockfile installs. */
function concerns(tree: Tree, { manifest, links }: Installation, { reason, frame: { file } }: Doubt): boolean {
  const folder = posix.dirname(manifest);
  if ((projectOf(file, tree.projects) ?? folder) === folder) return true;
  // Node also looks in the folders above, so a computed import in an inner project may end here.
  return (reason === 'dynamic_code' && isBelow(folder, file)) || links.some(({ target }) => isBelow(target, file));
}

/** Undefined when no lockfile of the tree has the package. `answer` is Jelly's, for a subject with functions. */
export function judge(
  tree: Tree,
  subject: Subject,
  answer: Answer,
  note: (message: string) => void,
): Outcome | undefined {
  const { name, version, affected } = subject;
  const id = idOf(subject);
  const holders = tree.installations.filter(({ packages }) => packages.some((locked) => idOf(locked) === id));
  if (holders.length === 0) return undefined;
  const evidence = (frames: ScriptFrame[] = []): JavaScriptEvidence => {
    const project = frames[0] && projectOf(frames[0].file, tree.projects);
    const { manifest } = holders.find((holder) => posix.dirname(holder.manifest) === project) ?? holders[0]!;
    return { manifest, package: name, version, frames };
  };

  if (!affected) {
    const chain = tree.importChains.get(id);
    return chain ? reachable('import', evidence(chain)) : unknown('no_symbol_data', evidence());
  }
  if (answer.frames) return reachable('function', evidence(answer.frames));

  const doubts = tree.doubts.filter((doubt) =>
    doubt.about ? doubt.about === id : holders.some((holder) => concerns(tree, holder, doubt)),
  );
  const explain = ({ reason, cause, frame }: Doubt): Outcome => {
    note(`${frame.file}:${frame.line}: ${cause}`);
    return unknown(reason, evidence());
  };
  const missingInput = doubts.find(({ reason }) => reason === 'build_failed');
  if (missingInput) return explain(missingInput);
  if (answer.doubt) return unknown(answer.doubt, evidence());
  if (doubts[0]) return explain(doubts[0]);
  const use = tree.uses.find((each) => each.about === id && mayReach(each, affected));
  if (!use) return unreachable(evidence());
  return explain({
    reason: 'engine_no_match',
    cause: 'an affected function may be used, by no known path',
    frame: use.frame,
  });
}
