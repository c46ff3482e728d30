import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import type { Command } from 'commander';
import { hookPaths } from '../../hooks/home.ts';
import type { OperatorOverride, OperatorScope } from '../../hooks/policy/formats.ts';
import {
  addOperatorOverride,
  listOperatorOverrides,
  removeOperatorOverride,
} from '../../hooks/policy/operator-overrides.ts';
import { checkOverride, OVERRIDE_KINDS, type OverrideRequest } from '../../hooks/policy/override-request.ts';
import { DEFAULT_OVERRIDE_DAYS, MAX_OVERRIDE_DAYS } from '../../hooks/policy/overrides.ts';
import { printable } from '../../hooks/report/text.ts';
import { messageOf } from '../../plugin/host/files.ts';
import { marksOf, nameOfScope, namesByMark } from '../../plugin/install/binding.ts';
import { actAs, lesserOwnerOf } from '../../plugin/install/home-owner.ts';
import { contextOf, defineCommand } from '../command.ts';
import { formatTable } from '../table.ts';

const DAY_MS = 86_400_000;
const FORGE_NAME = /^[\w.-]+$/;

interface AddOptions {
  path?: string;
  rule?: string;
  match?: string;
  repo?: string;
  org?: string;
  all?: boolean;
  reason: string;
  expires: string;
  json?: boolean;
}

export function register(program: Command): void {
  const group = defineCommand(program, 'override', "let findings through, with the operator's own overrides");

  defineCommand(group, 'add', 'add an override; it governs the next push')
    .option('--path <glob>', 'allow files that match, such as "test/fixtures/**"')
    .option('--rule <id>', "allow one rule's findings")
    .option('--match <fingerprint>', 'allow one value, wherever it stands')
    .option('--repo <repository>', 'for OWNER/NAME, or for the path of a bare repository')
    .option('--org <owner>', 'for every repository of an organisation or user')
    .option('--all', 'for every repository')
    .requiredOption('--reason <text>', 'why it is safe')
    .option(
      '--expires <when>',
      'days such as 30d, a date or an ISO 8601 time; within a year',
      `${DEFAULT_OVERRIDE_DAYS}d`,
    )
    .option('--json', 'print the override as JSON')
    .action(async (options: AddOptions, command: Command) => {
      const home = installedHome(command);
      const request = {
        ...checkedRequest(options, home),
        scope: scopeOf(options),
        expiresAt: parseExpiry(options.expires),
      };
      const marks = marksOf(home, request.scope);
      if (marks?.length === 0) {
        throw new Error(`the forge has no repository ${options.repo ?? `of ${options.org}`}: create it first`);
      }
      const added = await addOperatorOverride(home, { ...request, marks });
      console.log(
        options.json ? JSON.stringify(added) : `Added override ${added.id}. It expires at ${added.expires_at}.`,
      );
    });

  defineCommand(group, 'list', 'list the overrides, expired ones too')
    .option('--json', 'print JSON')
    .action((options: { json?: boolean }, command: Command) => {
      const home = installedHome(command);
      const overrides = listOperatorOverrides(home);
      const rowsOf = (): string[][] => {
        const names = overrides.some(({ marks }) => marks) ? presentNames(home) : undefined;
        return overrides.map((override) => rowOf(override, names));
      };
      if (options.json) console.log(JSON.stringify({ overrides }));
      else if (!overrides.length) console.log('There are no overrides.');
      else console.log(formatTable(['ID', 'KIND', 'ALLOWS', 'FOR', 'EXPIRES', 'REASON'], rowsOf()));
    });

  defineCommand(group, 'remove', 'remove an override')
    .argument('<id>')
    .action(async (id: string, _options: object, command: Command) => {
      await removeOperatorOverride(installedHome(command), id);
      console.log(`Removed override ${id}.`);
    });
}

/** An override written to a home that no hook reads would do nothing, silently. */
export function installedHome(command: Command): string {
  const { home } = contextOf(command);
  actAs(lesserOwnerOf(home), home);
  if (!existsSync(hookPaths(home).policy)) {
    throw new Error(
      `nothing is installed in ${home}: run forgeward install first, or name the home directory with --home`,
    );
  }
  return home;
}

function requireOne(options: AddOptions, names: (keyof AddOptions)[]): void {
  if (names.filter((name) => options[name] !== undefined).length === 1) return;
  throw new Error(`give exactly one of ${names.map((name) => `--${name}`).join(', ')}`);
}

function checkedRequest(options: AddOptions, home: string): OverrideRequest {
  requireOne(options, ['path', 'rule', 'match']);
  const kind = OVERRIDE_KINDS.find((name) => options[name] !== undefined)!;
  return checkOverride(
    home,
    { kind, value: options[kind]!, reason: options.reason },
    (part, fault) => new Error(`--${part} ${fault}`),
  );
}

function scopeOf(options: AddOptions): OperatorScope {
  requireOne(options, ['repo', 'org', 'all']);
  const { repo, org } = options;
  if (org !== undefined) {
    if (!FORGE_NAME.test(org)) throw new Error('--org takes the name of an organisation or user');
    return { owner: org.toLowerCase() };
  }
  return repo === undefined ? {} : repositoryScope(repo);
}

export function repositoryScope(repo: string): OperatorScope {
  if (existsSync(join(repo, 'objects'))) return { path: realpathSync(repo) };
  const [owner = '', name = '', ...rest] = repo.toLowerCase().split('/');
  if (rest.length || owner.startsWith('.') || !FORGE_NAME.test(owner) || !FORGE_NAME.test(name)) {
    throw new Error('--repo takes OWNER/NAME, or the path of a bare repository');
  }
  return { owner, repo: name.replace(/\.git$/, '') };
}

function parseExpiry(text: string): Date {
  const now = Date.now();
  const days = /^(\d+)d?$/i.exec(text)?.[1];
  // Only forms that mean the same in every country and time zone.
  const date = /^(\d{4}-\d\d-\d\d)(T[\d:.]+(Z|[+-]\d\d:\d\d))?$/.exec(text)?.[1];
  const isRealDate = date !== undefined && new Date(date).toJSON()?.startsWith(date);
  const time = days ? now + Number(days) * DAY_MS : isRealDate ? Date.parse(text) : Number.NaN;
  if (Number.isNaN(time))
    throw new Error('--expires takes days (30d), a date (2030-01-31) or a time (2030-01-31T12:00:00Z)');
  if (time <= now) throw new Error('--expires is in the past');
  if (time > now + MAX_OVERRIDE_DAYS * DAY_MS) throw new Error(`--expires is more than ${MAX_OVERRIDE_DAYS} days away`);
  return new Date(time);
}

type Names = ReturnType<typeof namesByMark> | undefined;

function presentNames(home: string): Names {
  try {
    return namesByMark(home);
  } catch (error) {
    console.error(`Warning: these are the names that the overrides were made under: ${messageOf(error)}`);
    return undefined;
  }
}

function rowOf(override: OperatorOverride, names: Names): string[] {
  const { id, kind, scope, marks, expires_at, reason } = override;
  const allows = kind === 'path' ? override.path_pattern : kind === 'rule' ? override.rule_id : override.fingerprint;
  const present = names && marks && !scope.path ? marks.flatMap((mark) => names.get(mark) ?? []) : [nameOfScope(scope)];
  const where = present.join(', ') || `${nameOfScope(scope)} (gone)`;
  const expires = `${expires_at.slice(0, 10)}${Date.parse(expires_at) <= Date.now() ? ' (expired)' : ''}`;
  return [id, kind, allows, where, expires, reason].map(printable);
}
