import { sequence, token, UUID } from '../builders.ts';

export default [
  token('hubspot-private-app-token', 'HubSpot private app token', sequence(/(?:pat-na|pat-eu|pat-ap)\d-/, UUID), [
    'pat-na1-{{uuid}}',
    'pat-eu1-{{uuid}}',
  ]),
];
