import { createUnplugin, type FilterPattern, type UnpluginInstance } from 'unplugin';
import { parseModule } from './parse.js';
import { transform } from './transform.js';

/** A cheap test that spares a module its parsing if it has no kernel and shares no code. */
const MAY_MATTER = /parallelForEach|kernelFunction|tessamp|export|class/;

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
    filter: { id: { include, exclude }, code: MAY_MATTER },
    handler(code, id) {
      const module = parseModule(code, id, root);
      return module && transform(module);
    },
  },
}));
