/** `a<1|2>` stands for the two templates `a1` and `a2`. */
function alternatives(template) {
  const choice = /<([^<>]*\|[^<>]*)>/.exec(template);
  if (!choice) return [template];
  return choice[1].split('|').flatMap((option) => alternatives(template.replace(choice[0], () => option)));
}

/** A form is a template for `Random.fill`, or a function of a `Random`. */
const generators = (forms) =>
  forms.flatMap((form) => (typeof form === 'string' ? alternatives(form).map((each) => (r) => r.fill(each)) : form));

/** A credential that its own shape identifies. `variables` holds the names that developers give it. */
export function token(name, variables, ...forms) {
  return { name, variables: variables.split(' '), forms: generators(forms), companions: {}, needsContext: false };
}

/** A credential that needs its variable's name to be recognised. */
export function named(name, variables, ...forms) {
  return { ...token(name, variables, ...forms), needsContext: true };
}

/** A credential that stands beside other variables, given as templates by name. Finding those does not count. */
export function paired(name, variables, companions, ...forms) {
  return { ...named(name, variables, ...forms), companions };
}

/** A credential that has a kind of file of its own. Its forms give the whole file. */
export function file(name, fileName, ...forms) {
  return { name, fileName, forms: generators(forms) };
}

/** A file whose content is also commonly put in a variable. */
export function fileOrValue(name, fileName, variables, ...forms) {
  return { ...token(name, variables, ...forms), fileName };
}
