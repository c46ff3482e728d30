import { distinctToken } from '../builders.ts';

export default [
  distinctToken(
    'teamcity-access-token',
    'TeamCity access token',
    /eyJ0eXAiOiAiVENWMiJ9\.[\w-]{30,60}\.[\w-]{40,80}/,
    'eyJ0eXAiOiAiVENWMiJ9.{{base64url:36}}.{{base64url:48}}',
  ),
];
