const listed = (text: string): string[] => text.split(/[,\n]/).map((form) => form.trim());

/** Forms that stand before a name as well as after it. Case, accents, punctuation and spacing do not matter. */
export const LEADING_FORMS =
  listed(`ab, oy, as, uab, sia, ou, sa, sas, sarl, sasu, eurl, sci, sc, pt, cv, aktiebolag, aktiebolaget
ооо, оао, зао, пао, ао, тоо, тов, пат, прат, ип, общество с ограниченной ответственностью, акционерное общество
публичное акционерное общество, товариство з обмеженою відповідальністю, ooo, công ty, tnhh, cổ phần, شركة, บริษัท`);

export const TRAILING_FORMS = [
  ...LEADING_FORMS,
  ...listed(`ltd, limited, llc, limited liability company, inc, incorporated, corp, corporation, co, company, cie, cia
plc, public limited company, llp, limited liability partnership, lp, limited partnership, pty, proprietary, pte, pvt, private
ulc, dac, cic, ltée, limitée, sdn bhd, bhd, berhad, tbk, kk, kabushiki kaisha, gk, jsc, joint stock company, pjsc, fze, fzco, wll
gmbh, mbh, gesmbh, ggmbh, gesellschaft mit beschränkter haftung, gesellschaft mbh, ag, aktiengesellschaft, kg
kommanditgesellschaft, kgaa, ohg, offene handelsgesellschaft, gbr, ug, unternehmergesellschaft, haftungsbeschränkt, ev
eingetragener verein, ek, eg, se, societas europaea
société anonyme, société à responsabilité limitée, société par actions simplifiée, snc, sca, sprl
bv, besloten vennootschap, nv, naamloze vennootschap, vof, bvba
srl, srls, società a responsabilità limitata, spa, società per azioni, sagl
sl, slu, sau, sociedad limitada, sociedad anónima, sociedad de responsabilidad limitada, de cv, s de rl, sapi
lda, ltda, limitada, unipessoal, sociedade anónima
publ, asa, aksjeselskap, aktieselskab, aps, anpartsselskab, oyj, osakeyhtiö, ehf, hf, osaühing
sp z oo, spółka z ograniczoną odpowiedzialnością, spółka akcyjna, sp k, spółka komandytowa
sro, spol s ro, společnost s ručením omezeným, akciová společnost, kft, korlátolt felelősségű társaság, zrt, nyrt, bt
doo, dd, ood, eood, оод, еоод, ад, еад, доо, αε, ανώνυμη εταιρεία, επε, ικε, οε
şti, şirketi, anonim şirketi, בעמ, ذمم, المحدودة, จำกัด, लिमिटेड, प्राइवेट`),
];

/** Written with no space between them and the name. */
export const JOINED_FORMS =
  /株式会社|有限会社|合同会社|合資会社|合名会社|股份有限公司|有限[责責]任公司|有限公司|公司|주식회사|유한책임회사|유한회사|\([株有同주유]\)/g;
