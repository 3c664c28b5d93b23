// Stands for gpu.js in an install from git, where the back end comes with tessamp and gpu.js does not.
import { AmpError } from '@tessamp/lang';
import found from './require-gpujs.cjs';

if (found.error) {
  throw new AmpError(
    'The "gpujs" accelerator needs gpu.js, which did not load. Run `npm install gpu.js --ignore-scripts`.\n' +
      `The cause: ${found.error.message}`,
    'accelerator-unavailable',
    { cause: found.error },
  );
}
export default found.library;
