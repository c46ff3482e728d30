import { named } from '../builders.ts';

export default [named('sumo-logic-access-key', 'Sumo Logic access key', ['sumo'], /[A-Za-z0-9]{64}/, '{{alnum:64}}')];
