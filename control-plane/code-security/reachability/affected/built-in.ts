import { ANY_CALL, type MapEntry } from './format.ts';

export interface BuiltInEntry extends MapEntry {
  /** The vulnerable version on which `npm run check:affected` tries it. */
  checked: string;
}

function entry(name: string, checked: string, ids: string, functions: string): BuiltInEntry {
  const module_per_function = name === 'lodash' || name === 'lodash-es';
  return { ids: ids.split(' '), packages: [name], functions: functions.split(' '), module_per_function, checked };
}

// Every public function that comes to the faulty helper, which is more than the advisories name, with lodash/fp's
// other names for them.
const LODASH_MERGES = 'merge mergeWith defaultsDeep mergeAll mergeAllWith defaultsDeepAll';
const LODASH_SETS = 'set setWith update updateWith zipObjectDeep pick pickBy omitBy assoc assocPath pickAll';
const LODASH_UNSETS = 'unset omit pullAt remove dissoc dissocPath omitAll';

/** The safe ones too, since they take any schema. */
const YAML_LOADS = 'load loadAll safeLoad safeLoadAll';

/** An entry must name all the public ways to the fault: leaving one out makes a false `unreachable`. */
export const BUILT_IN_MAP: BuiltInEntry[] = [
  entry('ansi-regex', '5.0.0', 'GHSA-93q8-gq69-wqmw CVE-2021-3807', ANY_CALL),
  entry('cookie', '0.6.0', 'GHSA-pxg6-pf52-xh8x CVE-2024-47764', 'serialize'),
  entry('cross-spawn', '7.0.3', 'GHSA-3xgq-45jj-v275 CVE-2024-21538', `${ANY_CALL} spawn sync _parse`),
  entry('decode-uri-component', '0.2.0', 'GHSA-w573-4hg7-7wgq CVE-2022-38900', ANY_CALL),
  entry('glob-parent', '5.1.1', 'GHSA-ww39-953v-wcq6 CVE-2020-28469', ANY_CALL),
  entry('ini', '1.3.5', 'GHSA-qqgx-2p2h-9c37 CVE-2020-7788', 'parse decode'),
  entry('ip', '2.0.0', 'GHSA-2p57-rm9w-gvfp CVE-2024-29415', 'isPublic isPrivate isLoopback address'),
  entry('js-yaml', '3.12.0', 'GHSA-2pr6-76vf-7546', YAML_LOADS),
  entry('js-yaml', '3.12.0', 'GHSA-8j8c-7jfh-h6hx', YAML_LOADS),
  entry('js-yaml', '3.12.0', 'GHSA-mh29-5h37-fv8m CVE-2025-64718', YAML_LOADS),
  entry('json5', '2.2.1', 'GHSA-9c47-m6qq-7p4h CVE-2022-46175', 'parse'),
  entry('jsonwebtoken', '8.5.1', 'GHSA-8cf7-32gw-wr33 CVE-2022-23539', 'sign verify'),
  entry('jsonwebtoken', '8.5.1', 'GHSA-hjrf-2m68-5959 CVE-2022-23541', 'verify'),
  entry('jsonwebtoken', '8.5.1', 'GHSA-qwph-4952-7xr6 CVE-2022-23540', 'verify'),
  entry('lodash', '4.17.4', 'GHSA-35jh-r3h4-6jhm CVE-2021-23337', 'template'),
  entry('lodash', '4.17.4', 'GHSA-4xc9-xhrj-v574 CVE-2018-16487', LODASH_MERGES),
  entry('lodash', '4.17.4', 'GHSA-f23m-r3pf-42rh', LODASH_UNSETS),
  entry('lodash', '4.17.4', 'GHSA-fvqr-27wr-82fm CVE-2018-3721', LODASH_MERGES),
  entry('lodash', '4.17.4', 'GHSA-jf85-cpcp-j695 CVE-2019-10744', LODASH_MERGES),
  entry('lodash', '4.17.4', 'GHSA-p6mc-m468-83gw CVE-2020-8203', LODASH_SETS),
  entry('lodash', '4.17.4', 'GHSA-r5fr-rjxr-66jc', 'template'),
  entry('lodash', '4.17.4', 'GHSA-xxjr-mmjv-4gpg CVE-2025-13465', LODASH_UNSETS),
  entry('lodash-es', '4.17.20', 'GHSA-35jh-r3h4-6jhm CVE-2021-23337', 'template'),
  entry('lodash.template', '4.5.0', 'GHSA-35jh-r3h4-6jhm CVE-2021-23337', ANY_CALL),
  entry('minimist', '1.2.0', 'GHSA-vh95-rmgr-6w4m CVE-2020-7598', ANY_CALL),
  entry('minimist', '1.2.0', 'GHSA-xvch-5gv4-984h CVE-2021-44906', ANY_CALL),
  entry('node-fetch', '2.6.1', 'GHSA-r683-j2x4-v87g CVE-2022-0235', ANY_CALL),
  entry('nth-check', '2.0.0', 'GHSA-rp65-9cf3-cjxr CVE-2021-3803', `${ANY_CALL} parse`),
  entry('path-parse', '1.0.6', 'GHSA-hj48-42vr-x3v9 CVE-2021-23343', `${ANY_CALL} posix win32`),
  entry('qs', '6.7.0', 'GHSA-6rw7-vpxm-498p CVE-2025-15284', 'parse'),
  entry('qs', '6.7.0', 'GHSA-hrpp-h998-j3pp CVE-2022-24999', 'parse'),
  entry('serialize-javascript', '2.1.2', 'GHSA-hxcc-f52p-wc94 CVE-2020-7660', ANY_CALL),
  entry('shell-quote', '1.7.2', 'GHSA-g4rg-993r-mgx7 CVE-2021-42740', 'quote'),
  entry('trim-newlines', '3.0.0', 'GHSA-7p7h-4mm5-852v CVE-2021-33623', `${ANY_CALL} end`),
  entry('underscore', '1.12.0', 'GHSA-cf4h-3jhx-xvhq CVE-2021-23358', 'template'),
  entry('word-wrap', '1.2.3', 'GHSA-j8xg-fqg3-53r7 CVE-2023-26115', ANY_CALL),
  entry('y18n', '4.0.0', 'GHSA-c4w7-xm78-47vh CVE-2020-7774', ANY_CALL),
];
