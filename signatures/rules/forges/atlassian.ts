import { distinctToken, named, token } from '../builders.ts';

export default [
  distinctToken(
    'atlassian-api-token',
    'Atlassian Cloud API token',
    /ATATT3x[\w-]{100,400}(?:(?:\\?=|%3D)[0-9A-F]{8})?/,
    'ATATT3xFfGF0{{base64url:171}}={{upperhex:8}}',
  ),
  distinctToken(
    'atlassian-access-token',
    'Atlassian access token',
    /ATCTT3x[\w-]{100,400}(?:(?:\\?=|%3D)[0-9A-F]{8})?/,
    'ATCTT3xFfGN0{{base64url:171}}={{upperhex:8}}',
  ),
  named(
    'atlassian-data-center-token',
    'Atlassian Data Center personal access token',
    ['jira', 'confluence', 'atlassian', 'bamboo'],
    /[MNO][A-Za-z0-9+/]{43}/,
    'M{{base64:43}}',
  ),
  token(
    'bitbucket-app-password',
    'Bitbucket app password',
    /ATBB[A-Za-z0-9]{24}[0-9A-F]{8}/,
    'ATBB{{alnum:24}}{{upperhex:8}}',
  ),
  token(
    'bitbucket-data-center-token',
    'Bitbucket Data Center access token',
    /BBDC-[A-Za-z0-9+/]{40,64}/,
    'BBDC-{{base64:44}}',
  ),
];
