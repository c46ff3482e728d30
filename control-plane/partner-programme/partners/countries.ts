/** Regions that Unicode names, but to which ISO 3166-1 has assigned no code. */
const UNASSIGNED = new Set('AC CP CQ DG EA EU EZ IC QO TA UN XA XB XK ZZ'.split(' '));
const REGIONS = new Intl.DisplayNames('en', { type: 'region', fallback: 'none' });
const LETTERS = 'ABCDEFGHIJKLMNOPQRSTUVWXYZ'.split('');

/** Names by ISO 3166-1 alpha-2 code. A locale replaces a withdrawn code, such as YU, which tells those apart. */
export const COUNTRIES = new Map(
  LETTERS.flatMap((first) => LETTERS.map((second) => first + second))
    .filter((code) => !UNASSIGNED.has(code) && REGIONS.of(code) && new Intl.Locale(`und-${code}`).region === code)
    .map((code) => [code, REGIONS.of(code)!]),
);
