import type { Rule } from '../../../model/rule.js';
import { commandOn } from '../../../rules/families/system/advice.js';
import { firstOf } from '../../../rules/families/system/patterns.js';

/** What gsutil, gcloud and Google's client libraries say of Cloud Storage. */
export const storageRules: Rule[] = [
  {
    id: 'gcs/requester-pays',
    role: 'start',
    category: 'permission',
    layer: 'config',
    cues: ['requester pays bucket', 'serviceusage.services'],
    pattern:
      /Bucket is (?:a )?requester pays bucket but no user project provided.*|does not have serviceusage\.services\.use access.*/,
    summary: 'A requester-pays bucket was read without a project that the account may bill.',
    caveat: 'Cromwell first tries without a project, and then with one.',
    advice: {
      kind: 'fix',
      action:
        "Name a billing project on which the task's account has the Service Usage Consumer role, or copy the file to a bucket of your own.",
      expect: 'The file is copied. That project pays for the transfer.',
    },
    source: 'Cloud Storage',
    matches: [
      'BadRequestException: 400 Bucket is a requester pays bucket but no user project provided.',
      "ERROR: (gcloud.storage.cp) HTTPError 403: pet-1@p.iam.gserviceaccount.com does not have serviceusage.services.use access to the Google Cloud project. Permission 'serviceusage.services.use' denied on resource (or it may not exist).",
    ],
  },
  {
    id: 'gcs/forbidden',
    role: 'start',
    category: 'permission',
    cues: ['does not have storage', 'accessdeniedexception: 403', 'permission to access b'],
    pattern: firstOf(
      /(?<!\S)(?<account>Anonymous caller|\S+) does not have (?<right>storage\.\w+\.\w+) access.*/,
      /AccessDeniedException: 403(?!.*does not have s)|does not have permission to access b instance.*/,
    ),
    summary: ({ account, right }) => `${account ?? 'The account'} lacks ${right ?? 'access'} on a bucket.`,
    caveat: 'Cloud Storage answers the same for an object that does not exist in a bucket that may not be listed.',
    advice: {
      kind: 'fix',
      action: ({ account }) =>
        `Ask the bucket's owner to give access to ${account?.includes('@') ? account : "the task's account"} (on Terra, to your proxy group), or renew the link to controlled data.`,
      expect: 'The file is copied.',
    },
    source: 'Cloud Storage',
    matches: [
      'AccessDeniedException: 403 pet-1@p.iam.gserviceaccount.com does not have storage.objects.list access to the Google Cloud Storage bucket.',
    ],
  },
  {
    id: 'gcs/not-found',
    role: 'start',
    category: 'missing-file',
    layer: 'data',
    cues: ['no urls matched', 'urls matched no', 'no such object', 'not found: 404', 'bucket does not exist'],
    pattern: firstOf(
      /(?:No URLs matched|URLs matched no objects or files):?(?:\s+-?(?<path>gs:\/\/\S+))?/,
      /(?<path>gs:\/\/\S+) (?:not found: 404|bucket does not exist)/,
      /No such object: \S+|The specified bucket does not exist/,
    ),
    summary: ({ path }) => `${path ?? 'An object'} does not exist in Cloud Storage.`,
    caveat: 'It may have been deleted since the path was recorded.',
    advice: {
      kind: 'fix',
      action: ({ path }) =>
        `Correct ${path ?? 'the path'} in the workflow's inputs or data table, or put the file there.`,
      command: commandOn('path', (path) => `gcloud storage ls ${path}`),
      expect: 'The object is listed.',
    },
    source: 'gsutil, gcloud',
    matches: [
      'CommandException: No URLs matched: gs://cohort/S9.bam',
      'ERROR: (gcloud.storage.cp) The following URLs matched no objects or files:',
      'BucketNotFoundException: 404 gs://cohrt bucket does not exist.',
    ],
  },
  {
    id: 'gcs/unavailable',
    role: 'start',
    category: 'network',
    layer: 'platform',
    cues: ['serviceexception: 50', 'storageexception', 'resumabledownload', 'resumableupload', 'httperror 50'],
    pattern:
      /ServiceException: 50\d|StorageException: (?:50\d|Service Unavailable|Connection|Read timed out|All \d+ (?:retries|reopens) failed)|Resumable(?:Download|Upload\w*)Exception|\(gcloud\.storage\.\w+\) HTTPError 50\d/,
    summary: 'A transfer to or from Cloud Storage broke off.',
    caveat: 'A full disk also breaks a download.',
    advice: {
      kind: 'retry',
      action: 'Submit it again unchanged. With maxRetries: 1 in the runtime section, Cromwell does so itself.',
      expect: 'The transfer completes.',
    },
    source: 'gsutil, gcloud, the Java client',
    matches: [
      'ServiceException: 503 Backend Error',
      'com.google.cloud.storage.StorageException: 503 Service Unavailable',
    ],
  },
  {
    id: 'cromwell/foreign-path',
    role: 'start',
    category: 'config',
    force: 'fatal',
    layer: 'config',
    cues: ['could not build the path', 'exists on a filesystem not'],
    pattern:
      /(?:Could not build the path "|Either )(?<path>[^"]{0,1000}?)(?:"| exists on a filesystem not supported).*/,
    summary: ({ path }) => `Cromwell cannot use "${path}" as a file on this backend.`,
    caveat: 'An empty string given for a File looks the same.',
    advice: {
      kind: 'fix',
      action:
        'Give the input a path that the backend can reach: a local one for a local backend, and gs:// or drs:// on Terra.',
      expect: "The task's command starts.",
    },
    source: 'Cromwell',
    matches: [
      'java.lang.IllegalArgumentException: Could not build the path "/home/a.bam". It may refer to a filesystem not supported by this instance of Cromwell.',
      'Either gs://b/a.fq exists on a filesystem not supported by this instance of Cromwell, or a failure occurred',
    ],
  },
  {
    id: 'cromwell/drs-refused',
    role: 'start',
    category: 'permission',
    force: 'fatal',
    layer: 'data',
    cues: ['could not access object'],
    pattern: /Could not access object '(?<path>drs:[^']+)'\. Status: (?:40[13]|.*\blink).*/,
    summary: ({ path }) => `The data repository refused access to ${path}.`,
    caveat: 'The link may be current, and the data set not among those approved.',
    advice: {
      kind: 'fix',
      action: 'Renew the link to the data repository under External Identities in your Terra profile, then resubmit.',
      expect: 'The file is copied.',
    },
    source: 'Cromwell',
    matches: ["Could not access object 'drs://example.org/abc'. Status: 401, reason: 'Unauthorized'"],
  },
];
