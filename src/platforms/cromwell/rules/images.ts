import type { Rule } from '../../../model/rule.js';

/** Left to the container rules, which name these reasons. */
const NO_KNOWN_REASON =
  "(?!.*(?:manifest unknown|manifest for|toomanyrequests|[Nn]o space left|pull access denied|unauthorized: (?:authentication required|You don't)))";

/** What stops a task's container before its command starts. */
export const imageRules: Rule[] = [
  {
    id: 'cromwell/image-lookup',
    role: 'start',
    category: 'image-pull',
    force: 'fatal',
    cues: ['docker image'],
    pattern: /^(?!.*(?:WARN|Docker lookup failed)).*?Docker image (?<image>\S+) (?:not found|has an invalid syntax)/,
    summary: ({ image }) => `The image ${image} does not exist, or its name is not valid.`,
    caveat: 'A private image looks the same.',
    advice: {
      kind: 'fix',
      action: "Correct the image's name and tag in the task's docker attribute.",
      expect: '`docker manifest inspect` finds it.',
    },
    source: 'Cromwell',
    matches: ['Docker image Ubuntu::22 has an invalid syntax.'],
  },
  {
    id: 'cromwell/pull-failed',
    role: 'start',
    category: 'image-pull',
    force: 'fatal',
    layer: 'platform',
    cues: ['pulling image: docker', 'error response from daemon'],
    pattern: new RegExp(
      `(?:pulling image: docker pull|Error response from daemon: (?:(?:Head|Get) \\\\?"?https://[^/ ]+/v2/|error from registry|failed to resolve reference|received unexpected HTTP))${NO_KNOWN_REASON}.*`,
    ),
    summary: 'The registry could not be reached, or refused the pull.',
    caveat: 'A VM with no external address cannot reach Docker Hub or Quay at all.',
    advice: {
      kind: 'check',
      action: "Check that the machine can reach the registry, and that the job's account may read the image.",
      expect: 'If both hold, the registry was briefly down: run it again.',
    },
    source: 'Docker, Pipelines API',
    matches: [
      'docker: Error response from daemon: Get "https://registry-1.docker.io/v2/": net/http: request canceled while waiting for connection (Client.Timeout exceeded while awaiting headers).',
      'docker: Error response from daemon: Head "https://us-docker.pkg.dev/v2/a/b/manifests/1": denied: Permission "artifactregistry.repositories.downloadArtifacts" denied on resource',
      'PAPI error code 14. Execution failed: generic::unavailable: pulling image: docker pull: running ["docker" "pull" "a/b"]: exit status 1',
    ],
    rejects: ['Error response from daemon: error from registry: manifest unknown'],
  },
  {
    id: 'cromwell/no-shell',
    role: 'start',
    category: 'environment',
    force: 'fatal',
    cues: ['stat /bin/bash'],
    pattern: /(?:OCI runtime create failed.*)?exec: \\?"\/bin\/bash\\?": stat \/bin\/bash: no such file or directory.*/,
    summary: "The image has no /bin/bash, which runs the task's command.",
    caveat: 'Alpine and distroless images lack it unless it was added.',
    advice: {
      kind: 'fix',
      action: 'Use an image that has bash, or add it to this one.',
      expect: "The task's command starts.",
    },
    source: 'Docker',
    matches: [
      'docker: Error response from daemon: OCI runtime create failed: unable to start container process: exec: "/bin/bash": stat /bin/bash: no such file or directory: unknown.',
    ],
  },
];
