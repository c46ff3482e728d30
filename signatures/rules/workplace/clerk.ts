import { named } from '../builders.ts';

export default [
  named(
    'clerk-secret-key',
    'Clerk secret key',
    ['clerk'],
    /sk_(?:live|test)_[A-Za-z0-9]{32,128}/,
    'sk_live_{{alnum:42}}',
    { specificity: 'variant' },
  ),
];
