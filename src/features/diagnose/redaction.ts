import os from 'node:os';
import type { Context } from '../../gather/context.js';
import { Redactor } from '../../privacy/redactor.js';

/** A redactor that knows the site's names, and who and where this process is. */
export function createRedactor({ rulebook, site, options }: Pick<Context, 'rulebook' | 'site' | 'options'>): Redactor {
  const redactor = new Redactor(rulebook.rules, site.redact);
  const [sshHost = '', sshUser = ''] = options.ssh?.split('@').reverse() ?? [];
  redactor.learn([
    { kind: 'user', value: process.env.USER ?? process.env.LOGNAME ?? '' },
    { kind: 'user', value: sshUser },
    { kind: 'host', value: os.hostname() },
    { kind: 'host', value: sshHost },
    { kind: 'name', value: options.cluster ?? '' },
    { kind: 'project', value: options.billingProject ?? '' },
  ]);
  return redactor;
}

/** The context's redactor, once it has learnt what the diagnosis has. */
export function redactorOf(context: Context): Redactor {
  context.redactor ??= createRedactor(context);
  context.redactor.learn(context.identities);
  return context.redactor;
}
