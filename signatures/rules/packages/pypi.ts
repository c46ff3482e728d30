import { distinctToken, rule } from '../builders.ts';

export default [
  distinctToken(
    'pypi-api-token',
    'PyPI API token',
    /pypi-AgEIcHlwaS5vcmc[\w-]{50,2000}/,
    'pypi-AgEIcHlwaS5vcmc{{base64url:160}}',
  ),
  distinctToken(
    'testpypi-api-token',
    'TestPyPI API token',
    /pypi-AgENdGVzdC5weXBpLm9yZw[\w-]{50,2000}/,
    'pypi-AgENdGVzdC5weXBpLm9yZw{{base64url:160}}',
  ),
  rule(
    'pypirc-password',
    'Password in a .pypirc file',
    /\n[ \t]{0,8}password[ \t]{0,4}[=:][ \t]{0,4}(?<value>\S{8,256})/,
    {
      specificity: 'carrier',
      near: /\[(?:distutils|pypi|testpypi|server-login)\]|\nrepository ?[=:] ?http/,
      check: 'real-password',
      matches: ['[pypi]\nusername = deploy\npassword = {{alnum:20}}', '[pypi]\n  password = {{alnum:20}}'],
      ignores: ['[pypi]\nusername = __token__\npassword = <your token>'],
    },
  ),
];
