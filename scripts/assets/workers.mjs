import { build } from 'esbuild';
import { COMMONJS_OPTIONS, WORKERS } from '../bundle.mjs';

await Promise.all(WORKERS.map((worker) => build({ ...COMMONJS_OPTIONS, ...worker })));
