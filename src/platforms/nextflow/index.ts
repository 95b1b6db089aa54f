import { workflowPlatform } from '../workflow/platform.js';
import { nextflowRules } from './rules.js';

export const nextflow = workflowPlatform({
  name: 'nextflow',
  rules: nextflowRules,
  marker: /^(?:\.nextflow\.log(?:\.\d+)?|\.exitcode)$/,
  /** Nextflow names the job `nf-ALIGN_(s1)`, and submits a script of one name. */
  taskOf({ name = '', paths }) {
    const [, task, tag] = /^nf-(.+?)(?:_\((.*?)\)?)?$/.exec(name) ?? [];
    const isSubmitted = paths.some((text) => /\.command\.(?:run|log)$/.test(text));
    return task && (isSubmitted || tag) ? { task, sample: /^\d*$/.test(tag ?? '') ? undefined : tag } : undefined;
  },
  load: async () => (await import('./gather/manager.js')).manager,
});
