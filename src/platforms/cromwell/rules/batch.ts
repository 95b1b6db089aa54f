import type { Advice, Rule } from '../../../model/rule.js';
import { firstOf } from '../../../rules/families/system/patterns.js';

const RUN_AGAIN: Advice = {
  kind: 'retry',
  action: 'Submit it again unchanged. With maxRetries: 1 in the runtime section, Cromwell does so itself.',
  expect: 'It passes on another VM. If it fails at the same point again, the task is filling its memory or disk.',
};

/** What Google Batch, the Pipelines API before it and Compute Engine say of a task's VM. */
export const batchRules: Rule[] = [
  {
    id: 'batch/preempted',
    role: 'start',
    category: 'preempted',
    force: 'verdict',
    layer: 'platform',
    cues: ['vmpreemption', 'spot preemption', 'code 50001', 'was preempted for', 'papi error code'],
    pattern:
      /VMPreemption\(50001\)|due to Spot Preemption|(?:exit|Batch error) code 50001|Task \S+ was preempted for the \d+|PAPI error code (?:10\. (?:Message: )?14:|14\.(?!.*pulling image))/,
    summary: 'Google took back the Spot VM that the task ran on.',
    caveat: 'It says nothing of the task itself. Cromwell retries while preemptible attempts remain.',
    advice: {
      kind: 'retry',
      action: 'Submit it again. For a long task, set preemptible: 0 or add maxRetries.',
      expect: 'It finishes; call caching reuses the calls that passed.',
    },
    source: 'Google Batch, Cromwell',
    matches: [
      'Task Call.Genotype:2:1 failed. The job was stopped before the command finished. GCP Batch task exited with VMPreemption(50001).',
      'Task state is updated from RUNNING to FAILED on zones/us-central1-a/instances/42 due to Spot Preemption with exit code 50001.',
      'PAPI error code 10. 14: VM ggp-1 stopped unexpectedly.',
    ],
  },
  {
    id: 'batch/vm-lost',
    role: 'start',
    category: 'node-failure',
    force: 'symptom',
    layer: 'platform',
    cues: ['vmreportingtimeout', 'vmandtask', 'no longer receives vm', 'code 50002', 'code 50004', 'papi error code'],
    pattern:
      /VMReportingTimeout\(50002\)|VMAndTaskAreUnresponsive\(50004\)|Batch no longer receives VM updates|(?:exit|Batch error) code 5000[24]|PAPI error code 10\. (?:Message: )?13:/,
    summary: "The task's VM stopped answering.",
    caveat: 'A task that fills the memory or the boot disk silences its VM in the same way.',
    advice: RUN_AGAIN,
    source: 'Google Batch',
    matches: [
      'GCP Batch task exited with VMReportingTimeout(50002). ',
      'due to tasks cannot be canceled with exit code 50004.',
    ],
  },
  {
    id: 'batch/vm-restarted',
    role: 'start',
    category: 'node-failure',
    force: 'verdict',
    layer: 'platform',
    cues: ['vmrebooted', 'vmrecreated', 'during task execution', 'code 50003', 'code 50006'],
    pattern:
      /VMRe(?:booted|created)DuringExecution\(5000[36]\)|VM is re(?:booted|created) during task execution|(?:exit|Batch error) code 5000[36]/,
    summary: "Google restarted or replaced the task's VM while it ran.",
    caveat: 'It says nothing of the task itself.',
    advice: RUN_AGAIN,
    source: 'Google Batch',
    matches: ['GCP Batch task exited with VMRecreatedDuringExecution(50006). '],
  },
  {
    id: 'batch/time-limit',
    role: 'start',
    category: 'time-limit',
    force: 'verdict',
    cues: ['taskrunsover', 'over the maximum runtime', 'code 50005', 'papi error code'],
    pattern:
      /TaskRunsOverMaximumRuntime\(50005\)|task runs over the maximum runtime|(?:exit|Batch error) code 50005|PAPI error code 4\. User specified operation timeout reached/,
    summary: 'The task ran for longer than the backend allows.',
    caveat: 'It may have been stuck rather than slow.',
    advice: {
      kind: 'fix',
      action: 'Split the task into shards, or give it more CPUs, so that each part ends within the limit.',
      expect: 'Its log shows steady progress to the end.',
    },
    source: 'Google Batch',
    matches: ['GCP Batch task exited with TaskRunsOverMaximumRuntime(50005). '],
  },
  {
    id: 'batch/quota',
    role: 'start',
    category: 'resource-limit',
    force: 'symptom',
    layer: 'platform',
    cues: ['code_gce_quota', 'quota', 'insufficient quota'],
    pattern: firstOf(
      /Quota '(?<quota>[A-Z\d_]+)' exceeded\.(?: +Limit: (?<limit>\d+)[\d.]*(?: in region (?<region>[a-z\d-]+))?)?/,
      /CODE_GCE_QUOTA_EXCEEDED(?!.*Quota ')|Could not start instance \S+ due to insufficient quota|PAPI error code \d+\..*quota too low/,
    ),
    summary: ({ quota, limit, region }) =>
      `No VM could start within the project's ${quota ? `${quota} ` : ''}quota${limit ? ` of ${limit}` : ''}${region ? ` in ${region}` : ''}.`,
    caveat: 'A full quota often only delays a job.',
    advice: {
      kind: 'fix',
      action: ({ quota }) =>
        `Ask Google for a higher ${quota ? `${quota} ` : ''}quota, or run fewer or smaller tasks at once.`,
      expect: 'The job gets a VM.',
    },
    source: 'Compute Engine',
    matches: [
      "Batch Error: code - CODE_GCE_QUOTA_EXCEEDED, description - error count is 4, latest message example: Instance 'vm' creation failed: Quota 'N2_CPUS' exceeded.  Limit: 24.0 in region us-central1",
      'PAPI error code 9. Could not start instance custom-32-65536 due to insufficient quota.',
    ],
  },
  {
    id: 'batch/no-capacity',
    role: 'start',
    category: 'resource-limit',
    force: 'symptom',
    layer: 'platform',
    cues: ['zone_resource_pool', 'enough resources available', 'no available zones'],
    pattern:
      /ZONE_RESOURCE_POOL_EXHAUSTED|does not have enough resources available to fulfill|no available zones(?!.*quota)/,
    summary: 'The zone had no machine of this kind to spare.',
    caveat: "It is Google's shortage, not the project's quota.",
    advice: {
      kind: 'retry',
      action: 'Submit it again later, or list more zones in the runtime section.',
      expect: 'The job gets a VM.',
    },
    source: 'Compute Engine',
    matches: ['Batch Error: code - CODE_GCE_ZONE_RESOURCE_POOL_EXHAUSTED, description - error count is 3'],
  },
  {
    id: 'batch/agent-unreachable',
    role: 'start',
    category: 'network',
    force: 'symptom',
    layer: 'platform',
    cues: ['has agent reporting'],
    pattern: /no VM has agent reporting correctly within the time window/i,
    summary: 'The VM started but never reached Google Batch.',
    caveat: 'A service account without the Batch Agent Reporter role looks the same.',
    advice: {
      kind: 'check',
      action:
        "Check that the VM's subnet has Private Google Access or NAT, and that its service account has roles/batch.agentReporter.",
      expect: 'One of the two is missing; noAddress: true needs the first.',
    },
    source: 'Google Batch',
    matches: ['Job failed: no VM has agent reporting correctly within the time window 1080 seconds.'],
  },
  {
    id: 'batch/policy',
    role: 'start',
    category: 'permission',
    force: 'fatal',
    layer: 'platform',
    cues: ['constraint constraints', 'problem with the request'],
    pattern: firstOf(
      /Constraint (?<name>constraints\/[\w.]+) violated/,
      /problem with the request \(\S+ PERMISSION_DENIED.*/,
    ),
    summary: ({ name }) => `${name ? `The policy ${name}` : 'A missing role'} forbids the VM that the task asks for.`,
    caveat: "Only the project's administrators can change it.",
    advice: {
      kind: 'fix',
      action: ({ name }) =>
        name?.endsWith('vmExternalIpAccess')
          ? 'Set noAddress: true in the runtime section.'
          : "Ask the project's administrators for what the message names.",
      expect: 'The job gets a VM.',
    },
    source: 'Compute Engine',
    matches: ['Constraint constraints/compute.vmExternalIpAccess violated for project 42.'],
  },
  {
    id: 'batch/invalid-request',
    role: 'start',
    category: 'config',
    force: 'fatal',
    layer: 'config',
    cues: ['problem with the request', 'papi error code', 'code_gce_bad_request', 'code_machine_type'],
    pattern:
      /Unable to complete (?:Batch|PAPI) request due to a problem with the request \((?!.*(?:PERMISSION_DENIED|NOT_FOUND|RESOURCE_EXHAUSTED|UNAVAILABLE)).*|PAPI error code 3\..*|CODE_(?:GCE_BAD_REQUEST|MACHINE_TYPE_NOT_FOUND)(?!.*Constraint )/,
    summary: 'Google has no machine with the CPUs, memory, GPUs, disks or network that the task asks for.',
    caveat: 'The value may come from an input or an expression.',
    advice: {
      kind: 'fix',
      action: "Correct the setting that the message names in the task's runtime section.",
      expect: 'Google accepts the job.',
    },
    source: 'Google Batch, Pipelines API',
    matches: [
      'Unable to complete Batch request due to a problem with the request (io.grpc.StatusRuntimeException: INVALID_ARGUMENT: machine_type "custom-200-1024" is invalid).',
    ],
  },
];
