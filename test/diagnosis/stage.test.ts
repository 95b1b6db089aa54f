import { describe, expect, test } from 'vitest';
import { ownerOf } from '../../src/diagnosis/owner.js';
import { stageOfFrames, stageOfText } from '../../src/diagnosis/stage.js';

/** `file:function` words, outermost first. `@` stands for site-packages and `%` for the standard library. */
const frames = (stack) =>
  stack.split(' ').map((word) => {
    const [file, name] = word.split(':');
    const path = file.replace('@', '/env/lib/python3.12/site-packages/').replace('%', '/env/lib/python3.12/');
    return { file: path, line: 7, name };
  });

const CALL = '@torch/nn/modules/module.py:_call_impl';
const BACKWARD = '@torch/_tensor.py:backward @torch/autograd/graph.py:_engine_run_backward';
const WORKER = '@areno/engine/protocol.py:_worker_entry @areno/engine/worker.py:handle';

describe('the stage of frames', () => {
  test.each([
    ['config-load', 'train.py:main train.py:load_config'],
    ['config-load', 'run.py:main run.py:parseSettings @yaml/__init__.py:load'],
    ['config-load', 'train.py:train train.py:load_checkpoint @torch/optim/optimizer.py:load_state_dict'],
    ['config-load', 'a.py:<module> @transformers/utils/hub.py:cached_file @requests/models.py:raise_for_status'],
    ['config-load', `@vllm/v1/engine/core.py:_initialize_kv_caches ${CALL} @vllm/models/llama.py:forward`],
    ['config-load', '@areno/cli/train.py:run @areno/api/rewards.py:load_reward_fn mine.py:<module>'],
    ['data', '@torch/utils/data/_utils/fetch.py:fetch a.py:__getitem__ %json/decoder.py:decode'],
    ['data', '@torch/utils/data/_utils/fetch.py:fetch a.py:__getitem__ @torch/serialization.py:load'],
    [
      'data',
      '/m/megatron/core/schedules.py:forward_backward_no_pipelining pretrain_gpt.py:forward_step pretrain_gpt.py:get_batch',
    ],
    ['prefill', `train.py:train policy.py:rollout policy.py:prefill ${CALL} policy.py:forward`],
    ['prefill', '@sglang/srt/model_runner.py:forward @sglang/srt/model_runner.py:forward_extend'],
    [
      'prefill',
      `${WORKER} @areno/engine/inference.py:_generate_rollout_tokens_no_sync @areno/engine/inference.py:_infer_next_token_tensor`,
    ],
    [
      'decode',
      `${WORKER} @areno/engine/inference.py:_infer_decode_next_token_tensor @areno/models/qwen/model.py:forward`,
    ],
    ['decode', `train.py:train policy.py:rollout policy.py:decode ${CALL} policy.py:forward`],
    [
      'decode',
      `@trl/trainer/grpo_trainer.py:_generate_and_score_completions @transformers/generation/utils.py:generate ${CALL}`,
    ],
    ['reward', 'train.py:train train.py:compute_reward @transformers/tokenization_utils_base.py:decode'],
    [
      'reward',
      '/w/verl/workers/reward_manager/naive.py:__call__ /w/verl/utils/reward_score/__init__.py:default_compute_score',
    ],
    ['reward', 'ppo.py:rollout ppo.py:grade'],
    ['scoring', `train.py:train train.py:score ${CALL} policy.py:forward`],
    ['scoring', `${WORKER} @areno/engine/roles.py:score_rewards @areno/engine/roles.py:_score_reward_rows ${CALL}`],
    [
      'scoring',
      '/w/verl/workers/fsdp_workers.py:compute_ref_log_prob /w/verl/workers/actor/dp_actor.py:_forward_micro_batch',
    ],
    ['forward', '@trl/trainer/grpo_trainer.py:compute_loss @trl/trainer/grpo_trainer.py:_get_per_token_logps'],
    ['forward', `train.py:train_step ${CALL} vae.py:forward vae.py:decode`],
    ['forward', 'train.py:train_step @torch/_dynamo/eval_frame.py:compile_wrapper @torch/_inductor/codecache.py:load'],
    ['forward', 'train.py:train @triton/runtime/jit.py:run @triton/backends/nvidia/driver.py:compile_module_from_src'],
    [
      'forward',
      `@lightning/core/module.py:optimizer_step @torch/optim/adam.py:step @lightning/loops/automatic.py:closure lit.py:training_step ${CALL}`,
    ],
    ['backward', `train.py:train_step ${BACKWARD} @torch/utils/checkpoint.py:backward ${CALL} model.py:forward`],
    [
      'backward',
      '/m/megatron/core/schedules.py:backward_step /m/megatron/core/param_and_grad_buffer.py:start_grad_sync',
    ],
    ['optimizer', 'train.py:train_step @torch/optim/optimizer.py:wrapper @torch/optim/adam.py:step'],
    ['optimizer', '@deepspeed/runtime/engine.py:step @deepspeed/runtime/zero/stage3.py:step'],
    ['optimizer', `${WORKER} @areno/engine/training.py:_train_step @areno/engine/optim/adamw.py:step`],
    ['optimizer', 'main.py:update @optax/_src/combine.py:update_fn'],
    ['save', '@transformers/trainer.py:_maybe_log_save_evaluate @transformers/trainer.py:_save_checkpoint'],
    ['save', 'a.py:cleanup a.py:dumpModelState @torch/serialization.py:save'],
    ['teardown', 'train.py:main train.py:teardown %asyncio/runners.py:run train.py:archive %shutil.py:copy'],
    [null, 'train.py:<module> train.py:main train.py:train train.py:step'],
    [null, 'align.py:main align.py:score align.py:decode'],
    [null, 'plot.py:main plot.py:save @matplotlib/figure.py:savefig'],
    [null, 'etl.py:run etl.py:read_rows @pandas/core/frame.py:__getitem__'],
  ])('%s: %s', (stage, stack) => {
    expect(stageOfFrames(frames(stack))).toBe(stage);
  });

  test('everyday names count once the run is known to train', () => {
    expect(stageOfFrames(frames('job.py:main job.py:score'), true)).toBe('scoring');
  });
});

test.each([
  ['save', 'epoch=0 step=3 stage=save_checkpoint_start'],
  ['scoring', 'epoch=0 step=3 role=ref stage=logprob_score_start'],
  ['save', 'worker exited without reporting result during Op.SAVE_CHECKPOINT: rank 1 pid 4 exitcode -9'],
  ['config-load', 'RuntimeError: rank 0 failed during startup:'],
  ['teardown', 'timed out during Op.SHUTDOWN'],
  ['config-load', 'Loading checkpoint shards:  50%|#####     | 1/2'],
  ['save', 'Saving model checkpoint to out/checkpoint-500'],
  ['backward', 'found NaN in local grad norm for bucket #0 in backward pass'],
  ['data', 'step 4 phase=data'],
  [null, 'epoch=0 step=3 stage=save_checkpoint_end'],
  [null, 'rank 1 failed during Op.TRAIN:'],
  [null, 'stage=constructor'],
  [null, 'Using gradient checkpointing'],
  [null, 'loading model and loading dataset'],
])('the stage of text is %s: %s', (stage, text) => {
  expect(stageOfText(text)).toBe(stage);
});

describe('the owner', () => {
  test.each([
    [
      'application',
      `train.py:main policy.py:forward ${CALL} @torch/nn/modules/linear.py:forward`,
      'user-code',
      'policy.py:7 in forward',
    ],
    [
      'input-data',
      'train.py:load_checkpoint @torch/serialization.py:load',
      'checkpoint',
      'train.py:7 in load_checkpoint',
    ],
    [
      'input-data',
      '@torch/utils/data/_utils/fetch.py:fetch a.py:__getitem__ %json/decoder.py:decode',
      'data',
      'a.py:7 in __getitem__',
    ],
    [
      'gpu-oom',
      `${WORKER} @areno/engine/optim/adamw.py:step`,
      'training-engine',
      'areno/engine/optim/adamw.py:7 in step',
    ],
    [
      'application',
      `${WORKER} @areno/engine/inference.py:_ensure_decode_kv_blocks`,
      'inference-engine',
      'areno/engine/inference.py:7 in _ensure_decode_kv_blocks',
    ],
    [
      'killed',
      '@areno/engine/api.py:save_checkpoint @areno/engine/protocol.py:call',
      'checkpoint',
      'areno/engine/api.py:7 in save_checkpoint',
    ],
    ['compilation', 'train.py:train_step @torch/_inductor/graph.py:codegen', 'compiler', 'train.py:7 in train_step'],
  ])('%s at %s', (category, stack, layer, frame) => {
    expect(ownerOf(frames(stack), category, stageOfFrames(frames(stack)))).toEqual({ layer, frame });
  });

  test("a rule's claim wins", () => {
    expect(ownerOf(frames('a.py:main'), 'application', null, 'config')).toEqual({
      layer: 'config',
      frame: 'a.py:7 in main',
    });
  });

  test('is absent when nothing points to a layer', () => {
    expect(ownerOf([], 'time-limit', null)).toBeNull();
  });
});
