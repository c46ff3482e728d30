import { FORMATS } from './formats/index.ts';
import { Random } from './random.ts';
import { SAVINGS, SETTINGS } from './settings.ts';

const lineCount = (text) => text.split('\n').length;

function inSetting(format, form, setting, r) {
  const variable = r.pick(format.variables);
  const companions = Object.entries(format.companions).map(([name, template]) =>
    setting.entry(name, r.fill(template), variable),
  );
  const before = [setting.head(variable), ...companions].join('\n');
  const entry = setting.entry(variable, form(r), variable);
  return {
    fileName: setting.fileName,
    content: setting.save(`${before}\n${entry}\n${setting.foot}\n`),
    firstLine: lineCount(before) + 1,
    lastLine: lineCount(before) + lineCount(entry),
  };
}

function* samplesOf(format, form, seed) {
  for (const setting of format.variables ? SETTINGS : []) {
    if (setting.withoutContext && format.needsContext) continue;
    yield { setting: setting.name, ...inSetting(format, form, setting, new Random(`${seed} ${setting.name}`)) };
  }
  for (const [setting, save] of format.fileName ? Object.entries(SAVINGS) : []) {
    const written = form(new Random(`${seed} file ${setting}`));
    yield {
      setting,
      fileName: format.fileName,
      content: Buffer.isBuffer(written) ? written : save(written),
      firstLine: 0,
      lastLine: Infinity,
    };
    // A binary file is saved in one way only.
    if (Buffer.isBuffer(written)) return;
  }
}

/** One small file for every form of every format in every setting that suits it, with the credential's lines. */
export function recallSamples(seed) {
  return FORMATS.flatMap((format) =>
    format.forms.flatMap((form, index) =>
      [...samplesOf(format, form, `${seed} ${format.name} ${index}`)].map((sample) => ({
        ...sample,
        format: format.name,
        form: format.forms.length > 1 ? index + 1 : undefined,
      })),
    ),
  );
}
