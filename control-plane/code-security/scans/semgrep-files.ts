// Semgrep exits 0 whatever it skipped, so what it says it scanned is held against the tree.
import { closeSync, existsSync, linkSync, openSync, readFileSync, readSync, statSync, writeFileSync } from 'node:fs';
import { extname, join } from 'node:path';
import { isForeign, type Uncovered } from '../findings/uncovered.ts';
import { ScanFailure } from './failure.ts';
import { offThread } from './off-thread.ts';
import { filesBelow, readJson } from './packages.ts';

export const SEMGREP_FILE_BYTES = 1_000_000;

const endings = (list: string): Set<string> => new Set(list.split(' ').map((ending) => `.${ending}`));
const SOURCE = endings(
  'js jsx mjs cjs ts tsx mts cts vue svelte py go java kt scala groovy rb php cs c cc cpp cxx rs swift dart ex lua pl ' +
    'm mm clj cljs hs erl r vb fs ml jl zig nim sol astro',
);
/** Nearly every repository has a few, and they seldom take requests. */
const SCRIPTS = endings('sh bash ps1');
const WORKFLOW = /^\.(github|gitea|forgejo)\/workflows\/[^/]+\.ya?ml$/;
const BUILT = /(^|\/)(dist|generated|__generated__)\/|[.-](min|bundle|generated|pb)\.\w+$|_pb2\.py$|\.d\.[cm]?ts$/;

/** Semgrep passes over these endings, so such a file is shown to it under one more name. */
const ALIAS_ENDING = '.forgeward-alias.ts';

export function addAliasesHere(tree: string): void {
  for (const path of filesBelow(tree).map((one) => join(tree, one))) {
    if (!/\.[cm]ts$/.test(path)) continue;
    if (existsSync(path + ALIAS_ENDING)) throw new ScanFailure(`a file's name ends in ${ALIAS_ENDING}`);
    linkSync(path, path + ALIAS_ENDING);
  }
}

function saysItIsGenerated(path: string): boolean {
  const head = Buffer.alloc(1024);
  const file = openSync(path, 'r');
  readSync(file, head);
  closeSync(file);
  return /@generated|do not edit|auto-?generated/i.test(head.toString('latin1'));
}

interface Results {
  paths: { scanned: string[] };
  errors: { path?: string; type: string | unknown[] }[];
}

/** Also takes the aliases out of the SARIF report. */
export function findUnscannedHere({
  tree,
  results,
  report,
}: Record<'tree' | 'results' | 'report', string>): Uncovered[] {
  writeFileSync(report, readFileSync(report, 'utf8').replaceAll(ALIAS_ENDING, ''));
  const { paths, errors } = readJson<Results>(results);
  const real = (path = ''): string => path.replace(ALIAS_ENDING, '');
  const scanned = new Set(paths.scanned.map(real));
  const faults = new Map(errors.map(({ path, type }) => [real(path), JSON.stringify(type)]));
  const whyNot = (path: string): string | undefined => {
    const fault = faults.get(path);
    if (fault) return /timeout|memory|overflow|too many/i.test(fault) ? 'too costly to analyse' : 'cannot be parsed';
    if (scanned.has(path)) return undefined;
    return statSync(join(tree, path)).size > SEMGREP_FILE_BYTES ? 'over 1 MB' : 'no rule reads it';
  };

  return filesBelow(tree).flatMap((path) => {
    if (path.endsWith(ALIAS_ENDING) || /(^|\/)node_modules\//.test(path)) return [];
    const isSource = SOURCE.has(extname(path).toLowerCase()) || WORKFLOW.test(path);
    const why = isSource || SCRIPTS.has(extname(path)) || faults.has(path) ? whyNot(path) : undefined;
    if (!why) return [];
    const isMinor = !isSource || isForeign(path) || BUILT.test(path) || saysItIsGenerated(join(tree, path));
    // A rule that was taken away must not leave its findings open for good.
    return [{ subject: path, why, isMinor, paths: why === 'no rule reads it' ? [] : [path] }];
  });
}

export const addAliases = offThread(import.meta.url, addAliasesHere);
export const findUnscanned = offThread(import.meta.url, findUnscannedHere);
