import { distinctToken, named } from '../builders.ts';

export default [
  distinctToken(
    'wandb-api-key',
    'Weights & Biases API key',
    /wandb_v1_\w{70,128}/,
    'wandb_v1_{{alnum:27}}_{{alnum:49}}',
  ),
  named(
    'wandb-older-api-key',
    'Weights & Biases API key, older form',
    ['wandb', 'weights and biases'],
    /[0-9a-f]{40}/,
    '{{hex:40}}',
    { matches: ['wandb.login(key="{{hex:40}}")'] },
  ),
];
