import atlassian from './atlassian.ts';
import forgeward from './forgeward.ts';
import gitea from './gitea.ts';
import github from './github.ts';
import gitlab from './gitlab.ts';
import sourcegraph from './sourcegraph.ts';

export default [atlassian, forgeward, gitea, github, gitlab, sourcegraph].flat();
