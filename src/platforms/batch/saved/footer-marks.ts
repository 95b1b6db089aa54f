/** Every footer names its job. */
export const JOB_ID = /\bjob[ _]?(?:id|number)\b/i;
const ACCOUNT = /\b(?:state|exit[ _]?(?:code|status)|walltime|wall-clock|elapsed|maxrss)\b/i;

export const mayBeFooter = (text: string): boolean => JOB_ID.test(text) && ACCOUNT.test(text);
