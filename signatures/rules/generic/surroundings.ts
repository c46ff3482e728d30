/**
 * Signs that a value belongs to a test or to documentation. They quiet only the generic warnings, which would
 * otherwise fire on every made-up password; a provider's key blocks wherever it stands.
 */
export const TEST_OR_DOCUMENTATION =
  /```|>>> |\b(?:[Aa]ssert|expect)\w{0,24}[ (.]|\bt\.(?:Run|Fatal|Error|Helper)|\b(?:func Test|def test_|class Test)|\btesting[."]|\b(?:describe|it|test)\(['"]|\b[Mm]ock|[a-z]{3}Mock|[Ff]ixture|\b(?:[Ee]xamples?|EXAMPLES|sample)"? ?[:=]|@example|\.svg\?/;
