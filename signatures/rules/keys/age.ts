import { distinctToken } from '../builders.ts';

export default [
  distinctToken(
    'age-identity',
    'age identity',
    /AGE-SECRET-KEY-(?:PQ-)?1[A-Z0-9]{58,120}/,
    'AGE-SECRET-KEY-1{{[AC-HJ-NP-Z02-9]:58}}',
    { ignores: ['age1{{loweralnum:58}}'] },
  ),
];
