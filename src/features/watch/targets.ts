import type { Context } from '../../gather/context.js';
import { errorCode, FirstfaultError } from '../../model/errors.js';
import { PLATFORMS } from '../../platforms/registry.js';

/** The targets that can be read now, and whether any of them may yet come to hold a log. */
export async function targetsNow(
  targets: readonly string[],
  { machine, options }: Context,
): Promise<{ present: string[]; mayFill: boolean }> {
  const present: string[] = [];
  let mayFill = false;
  for (const target of targets) {
    let isAbsent = false;
    const facts = await machine.stat(target).catch((error) => {
      isAbsent = errorCode(error) === 'ENOENT' && !PLATFORMS.some((each) => each.claimsId?.(target, options));
    });
    if (target === '-' || facts?.type === 'other') {
      throw new FirstfaultError(
        'usage',
        'watch follows files, and cannot look at a pipe twice; send the output to a file (with `tee`), and watch that.',
      );
    }
    mayFill ||= isAbsent || facts?.type === 'folder' || facts?.size === 0;
    if (!isAbsent || (/[*?[{]/.test(target) && (await machine.glob(target)).length > 0)) present.push(target);
  }
  // With none there, the diagnosis says why.
  return { present: present.length > 0 ? present : [...targets], mayFill };
}
