import test from 'ava';
import {
  importsInText,
  readSource,
} from '../../../../control-plane/code-security/reachability/javascript/source-file.ts';

const REQUIRED = "const _ = require('lodash');";

function classify(text) {
  const { imports, dynamicLine } = readSource(text);
  const uses = imports.map(({ trace }) => trace());
  if (dynamicLine || uses.some(({ isDynamic }) => isDynamic)) return 'dynamic';
  return uses.some(({ names }) => names.has('template')) ? 'named' : 'clear';
}

const CASES = {
  named: [
    `${REQUIRED} _['template']()`,
    `${REQUIRED} const { template: t } = _`,
    `${REQUIRED} const other = _; other?.template()`,
    `${REQUIRED} const chain = _('a'); chain.template()`,
    "import { template as t } from 'lodash'",
    "export { template } from 'lodash'",
    "import * as all from 'lodash'; (all as any).default.template()",
    "import _ = require('lodash'); import t = _.template",
    "const { template } = await import('lodash')",
    "const _1 = __importDefault(require('lodash')); (0, _1.default.template)()",
  ],
  dynamic: [
    `${REQUIRED} _[name]()`,
    `${REQUIRED} const { [name]: f } = _`,
    `${REQUIRED} const { ...rest } = _; rest[name]()`,
    `${REQUIRED} _.chain(a)[name]()`,
    `${REQUIRED} const w = _(a); const f = w[name]; f()`,
    `${REQUIRED} Reflect.get(_, name)`,
    `${REQUIRED} module.exports = { _ }`,
    `${REQUIRED} function f(a = _) {}`,
    `${REQUIRED} use(_.runInContext())`,
    "_ = require('lodash')",
    "export const _ = require('lodash')",
    "import _ from 'lodash'; export { _ }",
    "import _ from 'lodash'; export default _",
    "export * from 'lodash'",
    "export { default } from 'lodash'",
    "import('lodash').then(use)",
    'require(name)',
    'import(`${name}`)',
    'const load = require',
    'const load = createRequire(import.meta.url)',
    '(0, eval)(text)',
    'globalThis.eval(text)',
    'new Function(text)',
    "import vm from 'node:vm'",
  ],
  clear: [
    `${REQUIRED} _.groupBy(a)[key].push(_.map(a)[0])`,
    `${REQUIRED} a.map((_, index) => index); other.template()`,
    "import _ from 'lodash'; let a: _.Dictionary<Function>; _.map(a)",
    "import type { template } from 'lodash'",
    "if (require.main === module) require('lodash').map(a)",
    'const require = createRequire(import.meta.url)',
  ],
};

for (const [expected, texts] of Object.entries(CASES)) {
  test(`a use of a module is ${expected}`, (t) => {
    for (const text of texts) t.is(classify(text), expected, text);
  });
}

test('the quick reading gives lines, and knows a comment', (t) => {
  t.deepEqual(importsInText(" * require('a')\r\n\r\nimport b from \"b/c\"; import('d')"), [
    { specifier: 'a', line: 1, isComment: true },
    { specifier: 'b/c', line: 3, isComment: false },
    { specifier: 'd', line: 3, isComment: false },
  ]);
});
