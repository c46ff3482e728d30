import { named } from '../builders.ts';

export default [named('drone-token', 'Drone token', ['drone'], /[A-Za-z0-9]{32}/, '{{alnum:32}}')];
