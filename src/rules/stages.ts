import type { Category, Layer, Stage } from '../model/vocabulary.js';

/**
 * What a frame says of the phase. The first row that matches decides.
 * A null stage says nothing; `loop` runs whole steps, so it cancels what the frames outside it said.
 */
export interface StageRow {
  stage: Stage | 'loop' | null;
  /** Tried on the function's name as lower-case words: `_saveHFModel` is `save hf model`. */
  name?: RegExp;
  /** Tried on the file's path. */
  file?: RegExp;
  /** An everyday word, which counts only in a training or inference program. */
  loose?: true;
}

/** Rows for one code base. With `only`, its other frames say nothing: their names are about its own machinery. */
export interface StageTable {
  file: RegExp;
  rows: readonly StageRow[];
  only?: true;
}

const ARENO: readonly StageRow[] = [
  {
    stage: 'decode',
    name: /^(infer decode next token|ensure decode kv blocks|init decode graphs|generate rollout tokens)/,
  },
  {
    stage: 'prefill',
    name: /^(infer next token tensor|run prefill payload|admit pending rollout rows|init infer cache)$/,
  },
  { stage: 'decode', file: /\/decode_graph\.py$/ },
  {
    stage: 'config-load',
    name: /^(trainer config from|preflight task hooks|load reward fn|config from hf|ensure roles)/,
  },
  { stage: 'data', name: /^(load dataset|load prompt batches)/ },
  { stage: 'scoring', name: /^score (logprobs|values|rewards|.+ rows)$/ },
  { stage: 'reward', name: /^materialize train batch$/ },
  { stage: 'backward', name: /^(accumulate main|sync .+) gradients$/ },
  { stage: 'optimizer', name: /^(step bucket|ensure bucket state|(clip )?grad norm|maybe step role)$/ },
  { stage: 'forward', name: /^(pack train data|train value microbatch)$/ },
  { stage: 'save', name: /^(maybe save|write hf safetensors checkpoint)$/ },
  { stage: 'teardown', name: /^close$/, file: /\/(protocol|api|trainer|backend)\.py$/ },
  { stage: 'config-load', file: /\/(trainer_config|engine\/config)\.py$/ },
  { stage: 'data', file: /\/api\/(data_utils|tokenizer)\.py$/ },
  { stage: 'reward', file: /\/api\/advantages\.py$/ },
  { stage: 'forward', file: /\/runtime\/logprobs\.py$|\/loss_fns\// },
];

const TORCH: readonly StageRow[] = [
  { stage: 'backward', name: /^(backward|engine run backward|grad)$/, file: /\/(_tensor\.py$|autograd\/)/ },
  {
    stage: 'config-load',
    name: /^load( state dict)?$/,
    file: /\/(serialization|hub|module|optimizer|state_dict_loader)\.py$/,
  },
  { stage: 'save', name: /^(async )?save( state dict)?$/, file: /\/(serialization|state_dict_saver)\.py$/ },
  {
    stage: 'optimizer',
    name: /^(step|unscale|clip grad (norm|value))$/,
    file: /\/(optim\/|grad_scaler|clip_grad|fsdp\/)/,
  },
  { stage: 'data', file: /\/utils\/data\// },
  { stage: 'teardown', name: /^destroy process group$/ },
  { stage: 'forward', name: /^(forward|call impl)$/ },
  { stage: 'forward', name: /^(call|compile wrapper|fn)$/, file: /\/_dynamo\/eval_frame\.py$/ },
  { stage: 'forward', file: /\/nn\/functional\.py$/ },
];

const JAX: readonly StageRow[] = [
  { stage: 'backward', name: /^backward pass/ },
  { stage: 'forward', name: /^apply$/, file: /\/flax\// },
  { stage: 'optimizer', file: /\/optax\/(?!losses)/ },
  { stage: 'optimizer', name: /^apply gradients$/ },
  { stage: 'save', name: /^save( checkpoint)?$/ },
  { stage: 'config-load', name: /^restore( checkpoint)?$/ },
];

/** Libraries whose `decode`, `load`, `save` and `score` are not phases of a run. */
export const GENERAL_LIBRARIES =
  /^<|\/lib(64)?\/python[\d.]*t?\/(?!site-packages|dist-packages)|-packages\/(numpy|scipy|pandas|pyarrow|sklearn|matplotlib|PIL|cv2|h5py|zarr|xarray|dask|requests|urllib3|httpx|httpcore|aiohttp|botocore|boto3|fsspec|filelock|yaml|click|typer|fire|absl|tqdm|wandb|mlflow|tensorboard\w*|pydantic\w*|jinja2|sympy|anyio|uvloop|zmq|msgspec|grpc|tenacity|wrapt|joblib|dill|cloudpickle|multiprocess|tiktoken|sentencepiece)\//;

export const STAGE_TABLES: readonly StageTable[] = [
  { file: /(^|\/)areno\//, rows: ARENO },
  { file: /(^|\/)torch\//, rows: TORCH, only: true },
  { file: /(^|\/)(jax|jaxlib|flax|optax|orbax)\/(_src|linen|nnx|core|training|checkpoint)\//, rows: JAX, only: true },
  // A kernel that is launched outside every other phase is part of the model.
  { file: /(^|\/)triton\//, rows: [{ stage: 'forward', name: /^run$/ }], only: true },
  { file: GENERAL_LIBRARIES, rows: [], only: true },
];

const SAVED = 'checkpoints?|ckpts?|model|weights?|snapshot|state|pretrained|adapters?|lora|safetensors|policy|params';
const SETTINGS = 'config(uration)?s?|cfg|conf|settings|args|arguments|options|h(yper ?)?param(eter)?s|recipe|yaml';
const RECORDS = 'data|batch(es)?|samples?|examples?|records?|rows?|shards?|corpus|prompts?|images?|items?|jsonl';

/** For all other code. Function names come before paths, and each block goes from the particular to the general. */
export const GENERAL_NAMING: readonly StageRow[] = [
  {
    stage: 'loop',
    name: /^(run |do |inner |one )?((pre)?train(ing)?|fit|finetune)( (one|an|single))?( (step|batch|epoch|loop|iter(ation)?))?$/,
  },
  { stage: 'loop', name: /^(wrap )?closure$|\bforward (and )?backward\b|\bfwd bwd\b|^(run|main) (epoch|loop)$/ },
  { stage: null, name: /\b(activation|gradient) checkpoint|\b(for|before|after) backward\b|\bgenerate and score\b/ },
  { stage: null, name: /\bdecode\b/, file: /tokeniz/ },

  { stage: 'save', name: new RegExp(`\\b(save|write|dump|export|persist|store|upload)\\b.*\\b(${SAVED})\\b`) },
  {
    stage: 'save',
    name: /\b(checkpoint|ckpt) (save|write)\b|^push to hub$|^(do |take |make |maybe )(checkpoint|snapshot)$/,
  },
  { stage: 'data', name: /\b(data ?sets?|data ?loaders?|data iter(ator)?s?|collat(e|or))\b/ },
  {
    stage: 'config-load',
    name: new RegExp(`\\b(load|restore|resume|read|download)\\b.*\\b(${SAVED}|tokenizer|vocab)\\b`),
  },
  {
    stage: 'config-load',
    name: new RegExp(
      `\\b(load|parse|read|build|make|get|validate|verify|check|resolve|merge|create|from)\\b.*\\b(${SETTINGS})\\b`,
    ),
  },
  {
    stage: 'config-load',
    name: /\bfrom (pretrained|checkpoint)\b|^(build|create|init|initialize|setup|make|get) (\w+ )?(model|tokenizer|optimizer|engine)s?\b/,
  },
  {
    stage: 'config-load',
    name: /^(cached files?|hf hub download|snapshot download|model provider|profile run|capture model)$/,
  },
  {
    stage: 'config-load',
    name: /\b(initialize kv caches?|enough kv cache|determine available memory|init memory pool)\b/,
  },

  { stage: 'prefill', name: /\bpre ?fill\b|^forward extend$|^(encode|process|ingest) (prompt|context)$/ },
  {
    stage: 'decode',
    name: /\bdecode (step|tokens?|next|one|loop)\b|\b(forward|greedy|run) decode\b|\bnext tokens?\b|\bsample tokens?\b|\bbeam search\b/,
  },
  {
    stage: 'scoring',
    name: /\b(compute|get|ref|reference|old)\b.*\b(log ?probs?|logps)\b|\bcompute (values|rm scores?)\b/,
  },
  { stage: 'reward', name: /\brewards?\b|\badvantages?\b/ },
  { stage: 'reward', file: /(^|[/_])rewards?(_\w+)?(\/|\.py$)/, name: /score|call|verify|grade/ },
  {
    stage: 'backward',
    name: /\b(backward|backprop\w*|bwd)\b|\b(all ?reduce|reduce|sync|average|compute|accumulate)\b.*\bgrad(ient)?s?\b|\bgrad sync\b/,
  },
  {
    stage: 'optimizer',
    name: /\b(optimi[sz]er|optim|opt) (step|update)\b|\bstep optimi[sz]er\b|\bclip grad|^take model step$/,
  },
  { stage: 'optimizer', name: /\b(apply (gradients|grads|updates?)|update (weights|param(eter)?s))$/, loose: true },
  { stage: 'optimizer', name: /^(step|update)\b/, file: /optim|adam|\/zero\/|\/(lion|lamb|sgd|muon)\w*\.py$/ },
  {
    stage: 'forward',
    name: /\b(forward|fwd)\b|\b(compute|calc|calculate|get) (\w+ )?loss\b|\bloss (fn|func|function)\b|^execute model$/,
  },
  { stage: 'data', name: /\b(get|next|fetch|load|make|prepare) (micro ?)?batch\b/ },
  { stage: 'teardown', name: /\btear ?down\b|\bdestroy process group\b|^on (train|fit) end$/ },

  {
    stage: 'decode',
    name: /^(decode|decoding|generate|generation|rollouts?)$|\b(generate|sample|collect|run|do) (sequences|completions?|responses?|rollouts?|text)\b/,
    loose: true,
  },
  {
    stage: 'reward',
    name: /^(grade|judge)\b|\b(grader|verifier)\b|\b(verify|check|score) (answer|solution)s?\b/,
    loose: true,
  },
  { stage: 'scoring', name: /^(scor|rescor)(e|ing)\b|\b(log ?probs?|logps)\b/, loose: true },
  {
    stage: 'data',
    name: new RegExp(`\\b(load|read|fetch|prepare|parse|iter|stream|next|decode)\\b.*\\b(${RECORDS})\\b`),
    loose: true,
  },
  { stage: 'data', name: /\b(tokeni[sz]e|preprocess|augment)\b|^(batches|batch iter(ator)?)$/, loose: true },
  { stage: 'save', name: /^(save|checkpoint|snapshot)$/, loose: true },
  { stage: 'config-load', name: /^(restore|resume|configure)$/, loose: true },
  { stage: 'optimizer', name: /^optimi[sz]er$/, loose: true },
  { stage: 'forward', name: /\b(loss|criterion)$/, loose: true },
  { stage: 'teardown', name: /\b(shut ?down|clean ?up)\b|^(finali[sz]e|finish)( (run|training))?$/, loose: true },

  { stage: 'reward', file: /(^|[/_])rewards?(_(fns?|funcs?|functions?|manager|score))?(\/|\.py$)/ },
  {
    stage: 'data',
    file: /(^|[/_])(data_?loaders?|datasets?|collators?|data_?module)(\.py$|\/\w+\.py$)/,
    name: /^(?!module$|main$)/,
  },
  { stage: 'data', file: /(^|\/)(data|loader)(_\w+)?\.py$/, name: /^(?!module$|main$)/, loose: true },
  { stage: 'decode', file: /\/generation\/utils\.py$/ },
  {
    stage: 'config-load',
    file: /(^|\/)(model_loader\/|(config|configuration_\w+|arguments|hf_argparser)\.py$)/,
    loose: true,
  },
];

/** Frames that mark a program as one that trains or serves a model. */
export const TRAINING_CODE =
  /(^|[/_\s-])((py)?torch\w*|transformers|deepspeed|megatron|lightning|accelerate|verl|trl|vllm|sglang|areno|jax|flax|keras|tensorflow|(pre)?train(er|ing)?|fine_?tun\w+|sft|dpo|ppo|grpo|rl|rlhf|policy|rollouts?|epoch|actor|learner|llm|ddp|fsdp)([/_.\s-]|$)/i;

/**
 * The phases that can begin inside each phase. Any other keeps the outer one: a `forward` under a decode step is
 * decode, one recomputed under backward is backward, and a `torch.load` in a dataset is data.
 */
export const INNER_STAGES: Readonly<Record<Stage, readonly Stage[]>> = {
  'config-load': ['data'],
  data: [],
  prefill: [],
  decode: ['prefill', 'reward', 'scoring', 'data', 'config-load'],
  reward: [],
  scoring: ['reward', 'config-load'],
  forward: ['data', 'prefill', 'decode', 'reward', 'backward', 'optimizer'],
  backward: ['optimizer'],
  optimizer: ['forward', 'backward'],
  save: [],
  teardown: ['save'],
};

/** AReno's `stage=X_start` markers and `Op.X` commands, and the like in other programs. Null marks no one phase. */
export const STAGE_MARKERS: Readonly<Record<string, Stage | null>> = {
  init: 'config-load',
  startup: 'config-load',
  ensure_roles: 'config-load',
  rollout: 'decode',
  infer_rollout: 'decode',
  probe_rollout_cache: 'prefill',
  score: 'scoring',
  logprob_score: 'scoring',
  old_logprob_score: 'scoring',
  value_score: 'scoring',
  score_logprobs: 'scoring',
  score_values: 'scoring',
  score_rewards: 'scoring',
  epoch: null,
  train: null,
};

/** What a line says that the program is doing. */
export const ACTIVITIES: readonly (readonly [Stage, RegExp])[] = [
  [
    'save',
    /\b(saving|writing|uploading|exporting)( \w+){0,3} (model|checkpoint|ckpt|weights|snapshot|state|adapter)\b|\bcheckpointing\b(?! is|=|:? (en|dis)abled)(?<!(gradient|activation) \w+)|\bwhile saving\b/i,
  ],
  [
    'config-load',
    /\b(loading|restoring|downloading|resuming from|initiali[sz]ing|building)( \w+){0,3} (model|checkpoint|ckpt|weights|tokenizer|config(uration)?)\b|\bdownloading shards\b/i,
  ],
  [
    'data',
    /\b(loading|building|preparing|reading|tokeni[sz]ing|preprocessing|fetching)( \w+){0,3} (data|datasets?|batch)\b|\bin DataLoader worker\b|\bDataLoader worker \(pid|\bgenerating \w+ split\b/i,
  ],
  ['prefill', /\b(during|in|starting|running) prefill\b|\bprefill batch\b|\bprefilling\b/i],
  [
    'decode',
    /\b(during|in|starting|running|rollout) decode\b|\bdecode (batch|step)\b|\bgenerating (\d+ )?(completions|responses|rollouts|sequences)\b/i,
  ],
  ['reward', /\b(computing|calculating|evaluating) (\w+ )?(rewards?|advantages)\b|\bin (the )?reward function\b/i],
  ['scoring', /\b(computing|calculating) (\w+ )?log[ _-]?probs?\b|\b(while|during) scoring\b/i],
  ['forward', /\b(in|during|starting|running) (the )?forward\b/i],
  ['backward', /\b(in|during|starting|running) (the )?backward\b|\bFunction '\w+Backward\d*' returned\b/i],
  ['optimizer', /\b(in|during|starting|running) (the )?optimi[sz]er[ .]step\b/i],
  ['teardown', /\b(destroying (the )?process group|tearing down|during (teardown|shutdown))\b/i],
];

/** Frames that only carry a call or start a process: never the place to look. */
export const TRANSPORT =
  /\/torch\/(distributed\/(run\.py|launch|elastic\/|c10d_logger)|multiprocessing\/|utils\/_contextlib|_utils\.py)|\/areno\/engine\/protocol\.py$|(^|\/)ray\/(_private|util|_raylet|actor|remote_function|air\/)|-packages\/(hydra|submitit)\/|\/bin\/[\w-]+$|\/(launchers?|single_controller|commands)\/|\/(multiproc_executor|core_client|__autograph_generated_file\w*)\.py$/;

/** Libraries that report a mistake of their caller's more often than one of their own. */
export const FOUNDATIONS =
  /(^|\/)(torch|torchvision|jax|jaxlib|flax|optax|tensorflow|keras|einops|safetensors|huggingface_hub|omegaconf)\//;

/** The layer that a library's file belongs to. The first row that matches decides. */
export const LIBRARY_LAYERS: readonly (readonly [Layer, RegExp])[] = [
  [
    'compiler',
    /\/torch\/(_inductor|_dynamo|_functorch)\/|(^|\/)triton\/(compiler|backends|runtime\/(build|cache))|\/op_builder\/|\/cpp_extension\.py$/,
  ],
  [
    'kernel',
    /(^|\/)(triton|flash_attn|flashinfer|xformers|apex|transformer_engine|bitsandbytes|liger_kernel|sgl_kernel)\/|\/areno\/accel\//,
  ],
  [
    'distributed-runtime',
    /\/areno\/engine\/parallel\/|\/torch\/distributed\/(?!checkpoint)|\/deepspeed\/comm\/|\/(vllm|sglang\/srt)\/distributed\//,
  ],
  [
    'checkpoint',
    /(^|\/)(areno|torch|megatron|deepspeed|vllm|verl)\/(.*\/)?\w*(checkpoint(s|ing)?|model_loader|serialization)(\/|\.py$)(?<!utils\/checkpoint\.py)/,
  ],
  ['config', /(^|\/)areno\/(cli\/|api\/trainer_config|engine\/config)/],
  ['data', /-packages\/(datasets|webdataset|tokenizers)\/|\/torch\/utils\/data\//],
  [
    'inference-engine',
    /(^|\/)(vllm|sglang|tensorrt_llm)\/|\/areno\/engine\/(inference|runtime\/decode_graph)\.py$|\/transformers\/generation\//,
  ],
  [
    'training-engine',
    /(^|\/)(areno|megatron|deepspeed|transformers|accelerate|trl|verl|peft|nemo|torchtitan|openrlhf|(pytorch_)?lightning)\//,
  ],
];

/** Faults whose kind settles the layer, wherever they were raised. */
export const CATEGORY_LAYERS: Readonly<Partial<Record<Category, Layer>>> = {
  'gpu-hardware': 'hardware',
  'gpu-memory-access': 'kernel',
  compilation: 'compiler',
  communication: 'distributed-runtime',
  config: 'config',
  'node-failure': 'platform',
  preempted: 'platform',
  'disk-full': 'platform',
  'resource-limit': 'platform',
  'image-pull': 'platform',
  network: 'platform',
  environment: 'platform',
  permission: 'platform',
};

/** The layer that does each phase's work. */
export const STAGE_LAYERS: Readonly<Record<Stage, Layer>> = {
  'config-load': 'config',
  data: 'data',
  prefill: 'inference-engine',
  decode: 'inference-engine',
  reward: 'user-code',
  scoring: 'training-engine',
  forward: 'training-engine',
  backward: 'training-engine',
  optimizer: 'training-engine',
  save: 'checkpoint',
  teardown: 'distributed-runtime',
};
