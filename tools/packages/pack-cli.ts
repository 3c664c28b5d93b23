// `npm run pack [-- NAME…]`: packs those packages, or all, with the siblings that they need, to install together.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { published, root, withSiblings } from '../workspace.js';
import { pack } from './pack.js';

const names = process.argv.slice(2);
const chosen = names.length > 0 ? withSiblings(names) : published;
const folder = join(root, 'out/packages');
rmSync(folder, { recursive: true, force: true });
// Each is spelled out, since not every shell expands `*`.
const paths = Object.values(await pack(chosen, folder)).map((path) => `"${path}"`);
console.log(`Packed ${chosen.length} packages. In your project, run:\n\nnpm install ${paths.join(' ')}`);
