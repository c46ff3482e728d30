import { token } from '../builders.ts';

export default [
  token('jfrog-reference-token', 'JFrog reference token', /cmVmdGtu[A-Za-z0-9]{56}/, 'cmVmdGtu{{alnum:56}}'),
  token('jfrog-api-key', 'JFrog Artifactory API key', /AKCp[A-Za-z0-9]{69}/, 'AKCp{{alnum:69}}'),
];
