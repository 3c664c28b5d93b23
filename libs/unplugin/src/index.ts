import { relative, sep } from 'node:path';
import { createUnplugin, type FilterPattern, type UnpluginInstance } from 'unplugin';
import { MAY_HOLD_KERNELS } from './kernels.js';
import { transform } from './transform.js';

/** Options of the plugin, the same in every bundler. */
export interface Options {
  /** The modules to rewrite, as globs or regular expressions. By default, JavaScript and TypeScript files. */
  readonly include?: FilterPattern;
  /** The modules to leave alone. By default, those in `node_modules`. */
  readonly exclude?: FilterPattern;
  /** Errors name files relative to this folder. By default, the working directory. */
  readonly root?: string;
}

/** The plugin for every bundler that unplugin supports, as in `tessamp.vite()` and `tessamp.rspack()`. */
export const tessamp: UnpluginInstance<Options | undefined, false> = /*#__PURE__*/ createUnplugin<
  Options | undefined,
  false
>(({ include = /\.[cm]?[jt]sx?(\?|$)/, exclude = /[\\/]node_modules[\\/]/, root = process.cwd() } = {}) => ({
  name: 'tessamp',
  // Before any transpiler, while names and lines are still the user's.
  enforce: 'pre',
  transform: {
    filter: { id: { include, exclude }, code: MAY_HOLD_KERNELS },
    handler: (code, id) => transform(code, relative(root, id.replace(/\?.*/, '')).replaceAll(sep, '/')),
  },
}));
