// A Cloudflare Worker, whose engine compiles no WebAssembly at run time.
import { Accelerator, ampUninitialize, arrayView, parallelForEach } from 'tessamp';

function squares() {
  const v = arrayView(new Int32Array(4));
  parallelForEach(v.extent, () => [[v], ([i]) => v.set(i, i * i)]);
  return v.toArray().join();
}

export default {
  test() {
    try {
      squares();
    } catch (error) {
      console.log(error.message);
    }
    ampUninitialize();
    Accelerator.setDefault('reference');
    console.log(squares());
  },
};
