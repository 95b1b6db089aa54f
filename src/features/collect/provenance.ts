import path from 'node:path';
import { z } from 'zod';
import type { Analysis } from '../../diagnosis/analysis.js';
import type { Context } from '../../gather/context.js';
import { readText } from '../../io/text.js';
import { maxBy } from '../../model/collections.js';
import type { ByteSource, EvidenceFile } from '../../model/evidence.js';
import { shellQuote } from '../../model/format.js';
import type { Provenance } from '../../model/manifest.js';
import { FACT } from '../../model/vocabulary.js';

/** What Lightning, Hydra, DeepSpeed and the usual scripts save beside a run. */
const CONFIGURATION =
  /^(?:hparams|config|args|overrides|ds_config|train(?:ing)?_(?:config|args))\.(?:ya?ml|json|toml)$/;
const PRINTED_CONFIGURATION = /training config|-- arguments --|\bNamespace\(|TrainingArguments\(/;
const MOST_CONFIGURATIONS = 4;
const LARGEST_FILE = 256 << 10;

/** Weights & Biases' `wandb-metadata.json`. It also names the user and the host, so it is not saved itself. */
const WANDB = z.object({
  program: z.string().optional(),
  args: z.array(z.string()).default([]),
  git: z.object({ commit: z.string().optional() }).optional(),
});

/** A training run's command, commit and configuration, whose files join the evidence. Undefined for other work. */
export async function keepProvenance({ logs, report }: Analysis, context: Context): Promise<Provenance | undefined> {
  const isTraining =
    report.details.series.some(({ loss }) => loss !== null) ||
    logs.some(({ about, exits }) => about.worldSize || exits.length > 0);
  if (!isTraining) return undefined;
  const stated = (name: string): string | undefined => logs.find(({ about }) => about[name])?.about[name];
  const files = await filesBeside(context);
  const named = stated('configuration');
  const isConfiguration = ({ name }: EvidenceFile): boolean =>
    CONFIGURATION.test(path.basename(name)) || path.basename(name) === path.basename(named ?? '');
  const configurations = files
    .filter(isConfiguration)
    .sort((a, b) => (b.modified ?? 0) - (a.modified ?? 0))
    .slice(0, MOST_CONFIGURATIONS);
  for (const source of configurations) context.keep({ path: source.name, source });

  const metadata = maxBy(
    files.filter(({ name }) => name.endsWith('wandb-metadata.json')),
    ({ modified = 0 }) => modified,
  );
  const wandb = await headOf(metadata)
    .then((text) => WANDB.parse(JSON.parse(text)))
    .catch(() => undefined);
  const log = context.logSources.get(logs[0]?.file ?? '');
  const printed = PRINTED_CONFIGURATION.test(await headOf(log).catch(() => '')) ? `printed in ${log?.name}` : null;
  const recorded = report.details.checklist.find(({ label }) => label === FACT.command)?.value;
  const script = context.artifacts.find(({ path: saved }) => saved === 'job.sh') && 'the batch script, job.sh';
  return {
    command:
      stated('command') ??
      (wandb?.program ? [wandb.program, ...wandb.args].map(shellQuote).join(' ') : (recorded ?? script ?? null)),
    commit: stated('commit') ?? wandb?.git?.commit ?? null,
    configuration: configurations.map(({ name }) => name).join(', ') || printed,
  };
}

/** Only in the folders that the user gave. */
async function filesBeside(context: Context): Promise<EvidenceFile[]> {
  const folders = new Set(context.artifacts.flatMap(({ source }) => (source as Partial<EvidenceFile>).folder ?? []));
  const { files } = await context.inventory([...folders]);
  return files.filter(({ kind, size = 0 }) => kind === 'data' && size <= LARGEST_FILE);
}

async function headOf(source: ByteSource | undefined): Promise<string> {
  return source ? readText(source, LARGEST_FILE) : '';
}
