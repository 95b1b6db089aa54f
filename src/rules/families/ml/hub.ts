import type { Rule } from '../../../model/rule.js';
import { commandOn } from '../system/advice.js';
import { firstOf } from '../system/patterns.js';

/** Fetching from the Hugging Face Hub, and reporting to an experiment tracker. */
export const hubRules: Rule[] = [
  {
    id: 'hub/gated',
    role: 'start',
    category: 'permission',
    cues: ['gated repo', 'gatedrepoerror', 'is a gated dataset', 'is restricted'],
    pattern:
      /You are trying to access a gated repo|Cannot access gated repo|GatedRepoError: (?:\d+ Client Error)?|is a gated dataset on the Hub|Access to (?:model|dataset) \S+ is restricted/,
    summary: 'The repository is gated, and the job has no token that may read it.',
    caveat: 'With HF_HOME moved, a token saved in the default place is not found.',
    advice: {
      kind: 'fix',
      action: "Accept the repository's terms on its page, and give the job that account's token in HF_TOKEN.",
      expect: '`hf auth whoami` inside the job names the account, and the download starts.',
    },
    source: 'huggingface_hub',
    matches: [
      'OSError: You are trying to access a gated repo.',
      'huggingface_hub.errors.GatedRepoError: 403 Client Error. (Request ID: Root=1-67)',
    ],
  },
  {
    id: 'hub/bad-token',
    role: 'start',
    category: 'permission',
    cues: ['localtokennotfounderror', 'invalid user token', 'invalid credentials in auth', 'have the rights to create'],
    pattern:
      /LocalTokenNotFoundError: |Invalid user token|Invalid credentials in Authorization header|You don't have the rights to create a \w+ under the namespace/,
    summary: "The job's Hugging Face token is missing, expired or not allowed to do this.",
    caveat: 'HF_TOKEN in the environment overrides a saved login.',
    advice: {
      kind: 'check',
      action: 'See which account the job uses, from inside the job.',
      command: 'hf auth whoami',
      expect: 'It names no account, or the wrong one. Uploads need a write token.',
    },
    source: 'huggingface_hub',
    matches: ['huggingface_hub.errors.LocalTokenNotFoundError: Token is required (`token=True`), but no token found.'],
  },
  {
    id: 'hub/no-such-repository',
    role: 'start',
    category: 'missing-file',
    cues: [
      'is not a local folder',
      'repositorynotfounderror',
      'repository not found for',
      'revisionnotfounderror',
      'exist on the hub',
    ],
    pattern: firstOf(
      /Error: (?<name>\S+) is not a local folder and is not a valid model identifier/,
      /Dataset '(?<name>[^']+)' doesn't exist on the Hub/,
      /(?:Repository|Revision)NotFoundError: (?:\d+ Client Error)?|Repository Not Found for url/,
    ),
    summary: ({ name }) =>
      `${name ?? 'The model or dataset'} is neither a local folder nor a repository that the job can see.`,
    caveat: 'A private repository looks the same to a job without a token.',
    advice: {
      kind: 'check',
      action: 'Check the spelling. Give a local folder by its full path, and a private repository a token in HF_TOKEN.',
      expect: "The name is wrong, or is relative to another folder than the job's.",
    },
    source: 'transformers, datasets, huggingface_hub',
    matches: [
      "OSError: out/final is not a local folder and is not a valid model identifier listed on 'https://huggingface.co/models'",
      'huggingface_hub.errors.RepositoryNotFoundError: 401 Client Error. (Request ID: Root=1-67)',
    ],
  },
  {
    id: 'hub/no-such-folder',
    role: 'start',
    category: 'missing-file',
    cues: ['repo id must', 'incorrect path_or_model_id'],
    pattern: firstOf(
      /Repo id must (?:be in the form|use alphanumeric chars).{0,200}?: '(?<path>[^']+)'/,
      /Incorrect path_or_model_id: '(?<path>[^']+)'/,
    ),
    summary: ({ path }) => `The file that was sought is not at ${path}, so that was taken for a repository's name.`,
    caveat: 'The folder may exist elsewhere and not be mounted in the job.',
    advice: {
      kind: 'check',
      action: 'Check from inside the job or container that the folder exists, and holds the configuration and weights.',
      command: commandOn('path', (path) => `namei -l ${path}`),
      expect: 'One part of the path is missing, or else a file in the folder is.',
    },
    source: 'huggingface_hub',
    matches: [
      "huggingface_hub.errors.HFValidationError: Repo id must be in the form 'repo_name' or 'namespace/repo_name': '/models/base/v2'. Use `repo_type` argument if needed.",
      "OSError: Incorrect path_or_model_id: '/models/base/v2'. Please provide either the path to a local folder or the repo_id of a model on the Hub.",
    ],
  },
  {
    id: 'hub/file-missing',
    role: 'start',
    category: 'missing-file',
    layer: 'checkpoint',
    cues: [
      'appear to have a file named',
      'error no file named',
      "can't load tokenizer for",
      "can't load the configuration of",
      "can't find 'adapter_config",
      "can't find a valid checkpoint",
      'no valid checkpoint found',
      'cannot find any model weights',
    ],
    pattern:
      /does not appear to have a file named|Error no file named \S+|Can't load (?:tokenizer for|the configuration of) '|Can't find 'adapter_config\.json' at|Can't find a valid checkpoint at|No valid checkpoint found in output directory|Cannot find any model weights with/,
    summary: "The model's folder lacks a file that is needed to load it.",
    caveat: 'A save or download that was cut short leaves such a folder.',
    advice: {
      kind: 'check',
      action: 'List the folder that the message names, and compare it with a complete copy of the model.',
      expect: 'It is the parent of the real folder, or holds only an adapter, shards to be merged, or no tokenizer.',
    },
    source: 'transformers, PEFT, vLLM',
    matches: [
      'OSError: out/checkpoint-500 does not appear to have a file named config.json.',
      'OSError: Error no file named pytorch_model.bin, model.safetensors, tf_model.h5 found in directory /models/base.',
      "ValueError: Can't find a valid checkpoint at out/checkpoint-500",
    ],
  },
  {
    id: 'hub/unreachable',
    role: 'start',
    category: 'network',
    cues: ["couldn't connect to '", 'localentrynotfounderror', 'offlinemodeisenabled', "couldn't reach "],
    pattern:
      /We couldn't connect to '\S+' to load|LocalEntryNotFoundError: .*|OfflineModeIsEnabled: |ConnectionError: Couldn't reach \S+/,
    summary: 'The files are not in the local cache, and the Hub could not be reached.',
    caveat: 'With HF_HUB_OFFLINE set, or a mistyped local path, the network is not at fault.',
    advice: {
      kind: 'fix',
      action: 'Download the files on a machine with network access, into an HF_HOME that the job also uses.',
      expect: 'The job loads them with HF_HUB_OFFLINE=1.',
    },
    source: 'transformers, datasets, huggingface_hub',
    matches: [
      "OSError: We couldn't connect to 'https://huggingface.co' to load this file, couldn't find it in the cached files",
      "ConnectionError: Couldn't reach 'squad' on the Hub (ConnectionError)",
    ],
  },
  {
    id: 'hub/download-cut-short',
    role: 'start',
    category: 'network',
    cues: ['file should be of size', 'cas service error'],
    pattern: /Consistency check failed: file should be of size|CAS service error ?: /,
    summary: 'A download from the Hub ended early.',
    caveat: 'A full disk cuts a download short too.',
    advice: {
      kind: 'retry',
      action: 'Download the files once, before the job starts.',
      expect: 'The download completes, and the job reads from the cache.',
    },
    source: 'huggingface_hub',
    matches: [
      'OSError: Consistency check failed: file should be of size 4976698672 but has size 1203765248 (model-00001-of-00004.safetensors).',
    ],
  },
  {
    id: 'wandb/not-logged-in',
    role: 'start',
    category: 'permission',
    cues: ['api_key not configured', 'no api key configured', 'user is not logged in', 'wandb.errors'],
    pattern:
      /api_key not configured|No API key configured|user is not logged in|wandb\.errors\.[\w.]{0,20}(?:AuthenticationError: |CommError: .{0,200}?(?:permission denied|PERMISSION_ERROR|\b40[13]\b))/,
    summary: 'Weights & Biases has no key that may write to this project.',
    caveat: 'A wrong entity name is refused in the same way.',
    advice: {
      kind: 'fix',
      action: "Give the job a key in WANDB_API_KEY, and check the run's entity.",
      expect: '`wandb login --verify` passes inside the job.',
    },
    source: 'wandb',
    matches: [
      'wandb.errors.UsageError: api_key not configured (no-tty). call wandb.login(key=[your_api_key])',
      'wandb.errors.errors.CommError: failed to upsert bucket: returned error 403 Forbidden',
    ],
  },
  {
    id: 'wandb/unreachable',
    role: 'start',
    category: 'network',
    cues: ['run initialization has timed out', 'communicating with wandb process'],
    pattern: /Run initialization has timed out after|Error communicating with wandb process/,
    summary: 'Weights & Biases did not manage to start the run in time.',
    caveat: 'A very slow file system also delays its start.',
    advice: {
      kind: 'fix',
      action:
        "Record with WANDB_MODE=offline and upload later with `wandb sync`, or set the site's proxy if the node cannot reach the server.",
      expect: '`wandb.init` returns within seconds.',
    },
    source: 'wandb',
    matches: ['wandb.errors.errors.CommError: Run initialization has timed out after 90.0 sec.'],
  },
  {
    id: 'wandb/routine',
    role: 'noise',
    cues: ['entering retry loop', 'wandb: network error resolved'],
    pattern: /wandb: .{0,300}?[Ee]ntering retry loop|wandb: Network error resolved/,
    summary: 'Weights & Biases retries an upload in the background.',
    source: 'wandb',
    matches: ['wandb: Network error (ConnectionError), entering retry loop.'],
  },
  {
    id: 'wandb/run-failed',
    role: 'follow',
    cues: ['w&b process to finish'],
    pattern: /Waiting for W&B process to finish\.\.\. \(failed (?<code>\d+)\)/,
    summary: ({ code }) => `Weights & Biases saw the program end with status ${code}.`,
    source: 'wandb',
    matches: ['wandb: Waiting for W&B process to finish... (failed 1). Press Control-C to abort syncing.'],
    rejects: ['wandb: Waiting for W&B process to finish... (success).'],
  },
];
