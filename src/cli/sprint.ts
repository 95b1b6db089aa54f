const FLAGS = '--no-regexp-tier-up --no-regexp-optimization --no-turbofan';

/**
 * For a small log, Node 20 spends longer optimising patterns than running them; later versions gain nothing from
 * this. It cannot be undone, and Node's own modules lose their cached bytecode with it, so load those first.
 */
export function sprint(): void {
  if (!process.version.startsWith('v20.')) return;
  const { noDeprecation } = process;
  try {
    process.noDeprecation = true;
    // `node:v8` has the same function, but loads all of Node's streams.
    Reflect.get(process, 'binding')('v8').setFlagsFromString(FLAGS);
  } catch {
    // Node's permission model forbids it.
  } finally {
    Reflect.set(process, 'noDeprecation', noDeprecation);
  }
}
