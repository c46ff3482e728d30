// Tries the built-in map on the real vulnerable versions, which it installs with npm: `npm run check:affected`.
import { writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { installEngine } from '../../../../control-plane/code-security/engines/install.ts';
import { BUILT_IN_MAP } from '../../../../control-plane/code-security/reachability/affected/built-in.ts';
import { ANY_CALL } from '../../../../control-plane/code-security/reachability/affected/format.ts';
import { analyseCheckout } from '../../../../control-plane/code-security/reachability/index.ts';
import { ENGINE_HOST, ENGINE_SETTINGS } from '../../../support/engines.ts';
import { folderWith } from '../../../support/npm-registry.ts';
import { mustRun } from '../../../support/run.ts';

await installEngine(ENGINE_HOST, 'jelly');
const dependencies = Object.fromEntries(BUILT_IN_MAP.map(({ packages: [name], checked }) => [name, checked]));
const folder = folderWith({ 'package.json': { dependencies } });
await mustRun('npm', ['install', '--ignore-scripts', '--no-audit', '--no-fund'], { cwd: folder });
const require = createRequire(join(folder, 'package.json'));

// Each function becomes an advisory of its own, so that one call cannot stand in for another.
const calls = new Map();
for (const { packages, functions, checked, module_per_function } of BUILT_IN_MAP) {
  const [name] = packages;
  for (const symbol of functions) {
    const from = name === 'lodash' && !(symbol in require(name)) ? 'lodash/fp' : name;
    const entry = { ids: [`${name} ${symbol}`], packages, functions: [symbol], module_per_function };
    calls.set(entry.ids[0], { name, checked, symbol, from, entry });
  }
}

function exists({ name, from, symbol }) {
  if (name === 'lodash-es') return Boolean(require.resolve(`${name}/${symbol}.js`));
  const module = require(from);
  return typeof (symbol === ANY_CALL ? (module.default ?? module) : module[symbol]) === 'function';
}

const home = folderWith({ 'affected-functions.json': [...calls.values()].map(({ entry }) => entry) });
const findings = [...calls].map(([advisoryId, { name, checked }]) => ({
  ecosystem: 'npm',
  package: name,
  version: checked,
  advisoryId,
}));

function analyse(lineFor) {
  writeFileSync(join(folder, 'app.mjs'), [...calls.values()].map(lineFor).join('\n'));
  const request = { folder, findings, dbVersion: null, now: new Date(), budgetMs: 600_000, note: console.error };
  return analyseCheckout({ home, settings: ENGINE_SETTINGS }, request);
}

const called = await analyse(
  ({ from, symbol }, index) =>
    `import * as m${index} from '${from}'; m${index}.${symbol === ANY_CALL ? 'default' : symbol}('a');`,
);
const imported = await analyse(({ from }) => `import '${from}';`);

let faults = 0;
for (const [index, call] of [...calls.values()].entries()) {
  const fault = [
    !exists(call) && 'no such function',
    called[index].evidence?.frames[0]?.line !== index + 1 && `its call is not found (${called[index].reason_unknown})`,
    imported[index].verdict !== 'unreachable' && `an import alone is ${imported[index].verdict}`,
  ].find(Boolean);
  if (fault) faults++;
  console.log(`${call.name}@${call.checked} ${call.symbol}: ${fault ?? 'ok'}`);
}
console.log(
  `${new Set(BUILT_IN_MAP.map(({ ids }) => ids[0])).size} advisories, ${calls.size} functions, ${faults} faults`,
);
process.exitCode = faults > 0 ? 1 : 0;
