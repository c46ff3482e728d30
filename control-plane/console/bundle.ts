import { fileURLToPath } from 'node:url';

export const ASSETS_PATH = '/_app/assets';
export const BUNDLE_FOLDER = fileURLToPath(new URL('bundle', import.meta.url));
export const PAGE_FILE = 'index.html';
