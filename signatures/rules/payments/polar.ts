import { token } from '../builders.ts';

export default [
  token(
    'polar-access-token',
    'Polar access token',
    /polar_(?:oat|pat|at)_[\w-]{20,100}/,
    ['polar_oat_{{alnum:43}}', 'polar_at_{{alnum:43}}'],
    { ignores: ['polar_at_the_origin_of_the_coordinate_system'] },
  ),
];
