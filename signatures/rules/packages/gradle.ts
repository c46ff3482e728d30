import { rule } from '../builders.ts';

export default [
  rule(
    'gradle-repository-password',
    'Repository password in a Gradle build',
    /credentials(?:\([\w:. ]{1,40}\))?\s{0,4}\{[^}]{0,200}?password[ \t]{0,4}[= (][ \t]{0,4}["'](?<value>[^\s"']{8,256})["']/,
    {
      specificity: 'carrier',
      check: 'real-password',
      matches: ['credentials {\n  username "deploy"\n  password "{{alnum:20}}"\n}'],
      ignores: ['credentials {\n  password = System.getenv("MAVEN_PASSWORD")\n}'],
    },
  ),
];
