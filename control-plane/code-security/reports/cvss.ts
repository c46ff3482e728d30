import cvss from 'ae-cvss-calculator';
import type { Severity } from '../findings/terms.ts';
import { severityOfScore, severityOfWord } from './shape.ts';

/** A rating as tools write one: a score, a word, or a CVSS vector of version 2, 3 or 4. */
export function severityOfRating(rating: unknown): Severity | undefined {
  const isVector = typeof rating === 'string' && rating.length < 300 && /^(CVSS:\d\.\d\/)?AV:/.test(rating);
  if (isVector) return severityOfScore(cvss.fromVector(rating)?.calculateScores().base);
  return severityOfScore(rating) ?? severityOfWord(rating);
}
