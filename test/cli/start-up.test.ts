import path from 'node:path';
import { expect, test } from 'vitest';
import { firstfault, scratchFolder } from '../support/cli.js';

const SPY = `
  const vm = require('node:vm');
  const rejected = [];
  vm.Script = class extends vm.Script {
    constructor(...all) {
      super(...all);
      rejected.push(this.cachedDataRejected);
    }
  };
  process.on('exit', () => require('node:fs').writeSync(2, JSON.stringify({ rejected, loaded: process.moduleLoadList })));`;

test('a small log runs on cached bytecode, and loads no file streams, sockets or processes', async () => {
  const spy = path.join(scratchFolder({ 'spy.cjs': SPY }), 'spy.cjs');
  const { stdout, stderr } = await firstfault(['examples/train.log'], { env: { NODE_OPTIONS: `--require ${spy}` } });
  const { rejected, loaded } = JSON.parse(stderr);
  expect(stdout).toContain('out of GPU memory');
  expect(new Set(rejected)).toEqual(new Set([false]));
  // The base classes of streams come with `node:v8`, whose flag saves the launcher more than they cost.
  expect(
    loaded.filter((name) =>
      /^NativeModule (internal\/fs\/(sync_write_stream|streams)|tty|net|child_process)$/.test(name),
    ),
  ).toEqual([]);
});
