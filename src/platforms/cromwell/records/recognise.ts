const RECORD_KEY =
  /"(?:submittedFiles|workflowProcessingEvents|actualWorkflowLanguage\w*|metadataArchiveStatus|workflowRoot|workflowName|methodConfigurationName|causedBy)"\s*:|"calls"\s*:\s*\{\s*(?:\}|"[^"]+"\s*:\s*\[)|"submissionId"\s*:.*"workflows"\s*:/s;
/** A log of JSON lines may use the same words. */
const SECOND_RECORD = /\}\r?\n\{/;

/** Whether a file's start is a workflow's metadata, a list of them, or a Terra submission. */
export function isCromwellMetadata(head: string): boolean {
  return /^\s*(?:\[\s*)?\{/.test(head) && RECORD_KEY.test(head) && !SECOND_RECORD.test(head);
}

export function isWorkflowTarget(target: string): boolean {
  return /^(terra:|gs:\/\/|https?:\/\/|[\w.-]+\.terra\.bio\/#)/.test(target);
}
