// The packages and programs that tools/setup-review-tests.sh installs.
import fs from 'node:fs';
import {createRequire} from 'node:module';
import path from 'node:path';
import {fileURLToPath} from 'node:url';

export const sourceDir = fileURLToPath(new URL('../../..', import.meta.url));
const toolsDir = path.join(sourceDir, 'build/test-tools');

/** Ends the program with the status that CTest counts as skipped. */
export function skipAll(why) {
  console.error(`skipped: ${why}`);
  process.exit(77);
}

/** A package, or with "./" a JSON file, from the tools' folder. */
export function load(name) {
  if (!fs.existsSync(path.join(toolsDir, 'installed')))
    skipAll('run tools/setup-review-tests.sh');
  return createRequire(path.join(toolsDir, 'package.json'))(name);
}

export function findProgram(name) {
  return [...process.env.PATH.split(':'), path.join(toolsDir, 'conda/bin')]
      .map((folder) => path.join(folder, name))
      .find((file) => fs.existsSync(file));
}
