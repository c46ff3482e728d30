import { render } from 'preact';
import { App, findPage } from './shell/app.tsx';
import { followLinks, matchPath } from './shell/router.ts';

followLinks((path) => Boolean(findPage(path) ?? matchPath('', path)));
render(<App />, document.body.appendChild(document.createElement('div')));
