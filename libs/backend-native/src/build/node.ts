// Node's modules and koffi, loaded without `import`. Importing one of Node's loads all that it can export, such as
// streams and Web Crypto, which costs a warm start several milliseconds. A bundler would follow koffi to its binary.
import type * as Crypto from 'node:crypto';
import type * as Fs from 'node:fs';
import type * as Os from 'node:os';
import type * as Path from 'node:path';
import { AmpError } from '@tessamp/lang';
import type * as Koffi from 'koffi';

export const crypto: typeof Crypto = process.getBuiltinModule('node:crypto');
export const fs: typeof Fs = process.getBuiltinModule('node:fs');
export const os: typeof Os = process.getBuiltinModule('node:os');
export const path: typeof Path = process.getBuiltinModule('node:path');
export const koffi: typeof Koffi = loadKoffi();

/** It does not come along with a bundle, or with an install from git. */
function loadKoffi(): typeof Koffi {
  try {
    return process.getBuiltinModule('node:module').createRequire(import.meta.url)('koffi') as typeof Koffi;
  } catch (cause) {
    const message = `The native accelerator needs koffi, which did not load. Run \`npm install koffi\`.`;
    throw new AmpError(`${message}\nThe cause: ${(cause as Error).message}`, 'accelerator-unavailable', { cause });
  }
}
