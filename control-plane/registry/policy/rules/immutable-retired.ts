import { isRetired } from '../versions.ts';
import type { Rule } from './rule.ts';

export const immutableRetired: Rule = {
  name: 'immutable_retired',
  description: 'Refuses to publish a version again once it has been deleted',
  covers: () => true,
  async judge(subject, services) {
    for (const version of await subject.versions()) {
      if (!(await isRetired(services, subject.org, version))) continue;
      const message = `${version.name} ${version.version} was deleted and cannot be published again. Choose a new version.`;
      return { kind: 'refused', message };
    }
    return undefined;
  },
};
