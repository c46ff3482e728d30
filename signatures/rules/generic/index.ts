import applications from './applications.ts';
import assignments from './assignments.ts';
import connectionStrings from './connection-strings.ts';
import http from './http.ts';
import passwordHashes from './password-hashes.ts';
import urls from './urls.ts';

export default [applications, assignments, connectionStrings, http, passwordHashes, urls].flat();
