import { JOINED_FORMS, LEADING_FORMS, TRAILING_FORMS } from './legal-forms.ts';

export interface Company {
  legal_name: string;
  registration_number: string | null;
  country: string;
}

type Letters = Record<string, string>;

/** Letters that Unicode does not take apart into a base and an accent. */
const PLAIN: Letters = { ß: 'ss', æ: 'ae', œ: 'oe', ø: 'o', ł: 'l', đ: 'd', ð: 'd', þ: 'th', ħ: 'h', ı: 'i', ς: 'σ' };
/** How German and the Nordic languages write without accents. */
const SPELLED_OUT: Letters = { ä: 'ae', ö: 'oe', ü: 'ue', å: 'aa', ø: 'oe' };
const FILLERS = new Set(['the', 'and', 'und', 'et', 'og', 'och', 'en', 'y', 'и']);
/** In other scripts, such as Devanagari, Thai and kana, a mark makes another letter. */
const ACCENTS = /(?<=[\p{sc=Latin}\p{sc=Greek}\p{sc=Cyrillic}\p{sc=Arabic}\p{sc=Hebrew}])\p{M}+/gu;

function wordsOf(name: string, letters: Letters): string[] {
  const lower = name
    .replace(/[™®©℠\p{Default_Ignorable_Code_Point}]/gu, '')
    .normalize('NFKC')
    .toLowerCase();
  const spell = (text: string, table: Letters): string => text.replace(/\P{ASCII}/gu, (each) => table[each] ?? each);
  const plain = spell(spell(lower, letters).normalize('NFD').replace(ACCENTS, '').normalize('NFC'), PLAIN);
  return plain.replace(JOINED_FORMS, ' ').match(/[\p{L}\p{N}\p{M}]+/gu) ?? [];
}

const SPELLINGS = [{}, SPELLED_OUT];
const keysOfForms = (forms: string[]): Set<string> =>
  new Set(forms.flatMap((form) => SPELLINGS.map((letters) => wordsOf(form, letters).join(''))));
const LEADING = keysOfForms(LEADING_FORMS);
const TRAILING = keysOfForms(TRAILING_FORMS);
const MAX_FORM_WORDS = 6;
const MAX_FORMS = 4;

/** How many words are left after taking off no legal form, one, two and so on. Some word is always left. */
function cuts(words: string[], isForm: (words: string[]) => boolean): number[] {
  const lengths = new Set([words.length]);
  for (let round = 0; round < MAX_FORMS; round++) {
    for (const end of Array.from(lengths)) {
      for (let start = Math.max(1, end - MAX_FORM_WORDS); start < end; start++) {
        if (isForm(words.slice(start, end))) lengths.add(start);
      }
    }
  }
  return [...lengths];
}

/** A word that looks like a legal form may be part of the name, so every reading counts. */
function readingsOf(words: string[]): string[] {
  const isLeading = (reversed: string[]): boolean => LEADING.has(reversed.toReversed().join(''));
  const isTrailing = (part: string[]): boolean => TRAILING.has(part.join(''));
  return cuts(words, isTrailing).flatMap((end) => {
    const rest = words.slice(0, end);
    return cuts(rest.toReversed(), isLeading).map((length) => rest.slice(rest.length - length).join(''));
  });
}

function nameKeys(name: string): string[] {
  const spellings = SPELLINGS.map((letters) => wordsOf(name, letters));
  const all = spellings.flatMap((words) => [words, words.filter((word) => !FILLERS.has(word))]).flatMap(readingsOf);
  const whole = spellings[0]!.join('');
  // "SAS Ltd" is not "AB Ltd", though each could be read as "Ltd".
  const telling = all.filter((key) => key && !FILLERS.has(key) && (!TRAILING.has(key) || whole.startsWith(key)));
  return [name.normalize('NFKC').toLowerCase(), whole, ...telling].filter(Boolean);
}

/** "n/a" and "000" name no company. */
function numberKeys({ registration_number, country }: Company): string[] {
  const compact = wordsOf(registration_number ?? '', {}).join('');
  const key = compact.replace(new RegExp(`^${country}`, 'i'), '').replace(/^(\p{L}*)0+/u, '$1');
  return /(?!0)\p{Nd}/u.test(key) ? [`#${key}`] : [];
}

/** A test for other records of this company. It errs towards yes, since a person decides every conflict. */
export function sameCompanyAs(company: Company): (other: Company) => boolean {
  const keysOf = (each: Company): string[] => [...nameKeys(each.legal_name), ...numberKeys(each)];
  const keys = new Set(keysOf(company));
  return (other) => other.country === company.country && keysOf(other).some((key) => keys.has(key));
}
