import { token } from '../builders.ts';

export default [
  token(
    'mapbox-secret-token',
    'Mapbox secret token',
    /sk\.eyJ[\w-]{50,600}\.[\w-]{22}/,
    'sk.eyJ{{base64url:80}}.{{base64url:22}}',
    { ignores: ['pk.eyJ{{base64url:80}}.{{base64url:22}}'] },
  ),
];
