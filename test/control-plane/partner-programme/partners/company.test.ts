import test from 'ava';
import { sameCompanyAs } from '../../../../control-plane/partner-programme/deals/company.ts';
import { COUNTRIES } from '../../../../control-plane/partner-programme/partners/countries.ts';

const company = (legal_name, registration_number = null, country = 'DE') => ({
  legal_name,
  registration_number,
  country,
});
const match = (a, b) => [sameCompanyAs(a)(b), sameCompanyAs(b)(a)];

test('one company is recognised however it is written', (t) => {
  for (const names of [
    ['Müller & Söhne GmbH', 'MUELLER UND SOEHNE G.m.b.H.', 'müller+söhne Gesellschaft mit beschränkter Haftung'],
    ['Müller GmbH & Co. KG', 'Muller', 'Mu\u0308ller  KG'],
    [
      'Acme Widgets, Ltd.',
      'The ACME-Widgets Limited',
      'AcmeWidgets Co., Ltd',
      'Ａｃｍｅ Widgets™',
      'Ac\u200bme Widgets',
    ],
    ['Société Générale d’Éclairage S.A.', "SOCIETE GENERALE D'ECLAIRAGE SA", 'SA Societe Generale d Eclairage'],
    ['Straßenbau Weiß AG', 'STRASSENBAU WEISS Aktiengesellschaft'],
    ['Łódź Soft Sp. z o.o.', 'LODZ SOFT spółka z ograniczoną odpowiedzialnością'],
    ['Işık Yazılım A.Ş.', 'IŞIK YAZILIM ANONİM ŞİRKETİ'],
    ['ООО «Ромашка»', 'ромашка', 'Общество с ограниченной ответственностью "РОМАШКА"'],
    ['Οδυσσεύς Α.Ε.', 'ΟΔΥΣΣΕΥΣ ΑΕ'],
    ['株式会社サクラ', 'サクラ株式会社', '㈱ｻｸﾗ'],
    ['北京星辰有限公司', '北京星辰有限责任公司'],
    ['شركة النُّور', 'النور'],
    ['SAS Ltd', 'S.A.S. Limited', 'SAS'],
  ]) {
    for (const a of names) for (const b of names) t.true(sameCompanyAs(company(a))(company(b)), `${a} / ${b}`);
  }
});

test('different companies stay apart', (t) => {
  for (const [a, b] of [
    ['Acme GmbH', 'Acme Labs GmbH'],
    ['SAS Ltd', 'AB Ltd'],
    ['The Company Ltd', 'The Corporation Ltd'],
    ['Studio 1 Ltd', 'Studio 2 Ltd'],
    ['株式会社サクラ', '株式会社ザクラ'],
    ['北京星辰有限公司', '上海星辰有限公司'],
    ['ООО Ромашка', 'ООО Василёк'],
    ['कमल लिमिटेड', 'कोमल लिमिटेड'],
  ]) {
    t.deepEqual(match(company(a), company(b)), [false, false], `${a} / ${b}`);
  }
  t.deepEqual(match(company('Acme', '1'), company('Acme', '1', 'AT')), [false, false]);
});

test('a registration number names a company, unless it is a placeholder', (t) => {
  t.deepEqual(match(company('One', 'HRB 012.345'), company('Two', 'hrb-12345')), [true, true]);
  t.deepEqual(match(company('One', 'DE 811 222'), company('Two', '811222')), [true, true]);
  t.deepEqual(match(company('One', 'HRB 12345'), company('Two', 'HRA 12345')), [false, false]);
  for (const none of ['n/a', '000', '-'])
    t.deepEqual(match(company('One', none), company('Two', none)), [false, false]);
});

test('the countries are those of ISO 3166-1', (t) => {
  t.is(COUNTRIES.size, 249);
  t.deepEqual(
    ['GB', 'UK', 'EU', 'YU', 'de'].filter((code) => COUNTRIES.has(code)),
    ['GB'],
  );
});
