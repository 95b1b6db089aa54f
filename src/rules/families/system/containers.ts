import type { Advice, Rule } from '../../../model/rule.js';
import { FIND_PATH } from './advice.js';
import { firstOf } from './patterns.js';

const PULL_BEFOREHAND: Advice = {
  kind: 'check',
  action: ({ image }) => `Pull ${image ?? 'the image'} once by hand, and give the job the local copy.`,
  expect: 'The pull shows whether the name, the login, the network or the space for its cache is at fault.',
};

export const containerRules: Rule[] = [
  {
    id: 'container/image-not-found',
    role: 'start',
    category: 'image-pull',
    cues: ['manifest', 'no image found in'],
    pattern: firstOf(
      /manifest for (?<image>\S+) not found(?:: manifest unknown)?/,
      /\bmanifest[ _]unknown|no (?:matching manifest for|image found in (?:manifest list|image index))/i,
    ),
    summary: ({ image }) => `The registry has no ${image ?? 'image of this name, tag and architecture'}.`,
    caveat: 'Some registries say the same of a private image.',
    advice: {
      kind: 'fix',
      action: ({ image }) => `Correct the name or tag of ${image ?? 'the image'} to one that the registry lists.`,
      expect: 'A pull by hand succeeds.',
    },
    source: 'Docker, Podman, Apptainer',
    matches: [
      'docker: Error response from daemon: manifest for biocontainers/bwa:9.9 not found: manifest unknown: manifest unknown.',
      'FATAL:   While making image from oci registry: error fetching image to cache: reading manifest 1.0 in quay.io/x/y: manifest unknown',
    ],
  },
  {
    id: 'container/pull-rate-limit',
    role: 'start',
    category: 'image-pull',
    cues: ['pull rate limit', 'toomanyrequests:'],
    pattern: /(?:toomanyrequests: )?You have reached your (?:\w+ )?pull rate limit|\btoomanyrequests: .*/,
    summary: 'The registry refused the pull: too many have come from this address.',
    caveat: "Everyone behind the site's gateway shares the anonymous allowance.",
    advice: {
      kind: 'fix',
      action: 'Pull the image once and reuse the copy, or log in to the registry, or use a mirror.',
      expect: 'The job starts without a pull.',
    },
    source: 'Docker Hub',
    matches: ['Error response from daemon: toomanyrequests: You have reached your pull rate limit.'],
  },
  {
    id: 'container/pull-denied',
    role: 'start',
    category: 'image-pull',
    cues: ['pull access denied', 'access to the resource is', 'unauthorized: ', 'no basic auth'],
    pattern: firstOf(
      /pull access denied for (?<image>[^\s,]+).*/,
      /requested access to the resource is denied|\bunauthorized: (?:authentication required|access to the requested resource|incorrect username|You don't have)|no basic auth credentials/,
    ),
    summary: ({ image }) => `The registry refused ${image ?? 'the image'}: it is private, or does not exist.`,
    caveat: 'A misspelt repository gives the same message as a private one.',
    advice: {
      kind: 'check',
      action: ({ image }) =>
        `Check the spelling of ${image ?? 'the image'}, then give the job a login to its registry.`,
      expect: "A pull by hand with the job's credentials succeeds.",
    },
    source: 'Docker, Podman, Apptainer',
    matches: [
      "docker: Error response from daemon: pull access denied for lab/tool, repository does not exist or may require 'docker login'",
    ],
  },
  {
    id: 'container/layer-no-space',
    role: 'start',
    category: 'disk-full',
    cues: ['failed to register layer', 'while unpacking', 'unpack layer', 'extract layer'],
    pattern:
      /(?:failed to (?:register|extract) layer|while unpacking|unpack layer).{0,600}?(?:no space left on device|disk quota exceeded)/i,
    summary: 'The container image does not fit on the disk that it is unpacked to.',
    caveat: "This is the boot disk or the cache, not the job's working disk.",
    advice: {
      kind: 'fix',
      action:
        'Enlarge the boot disk (`bootDiskSizeGb` in WDL), or point APPTAINER_TMPDIR and APPTAINER_CACHEDIR at scratch.',
      expect: 'The pull completes. Unpacked, an image takes two to three times its download.',
    },
    source: 'Docker, containerd, Apptainer',
    matches: ['failed to register layer: write /opt/conda/lib/libtorch.so: no space left on device'],
  },
  {
    id: 'container/pull-failed',
    role: 'start',
    category: 'image-pull',
    cues: [
      'while making image',
      'unable to handle docker',
      'unable to handle oras',
      'unable to handle library',
      'while pulling',
      'conveyor failed',
      'failed to pull',
      'error pulling',
      'errimagepull',
      'imagepullbackoff',
      'failed to import docker',
      'invalid reference format',
      'returned error code',
    ],
    pattern:
      /(?:While (?:making image from oci|pulling (?:\w+ )?image)|Unable to handle (?:docker|oras|library):\/\/|conveyor failed to get|(?:[Ff]ailed to pull|[Ee]rror pulling) (?:and unpack |[Dd]ocker |container |[Ss]ingularity |[Aa]pptainer )?image|ErrImagePull|ImagePullBackOff|failed to import docker image|invalid reference format|URL \S+\/v2\/\S+ returned error code: \d+)(?!.{0,600}?(?:manifest unknown|toomanyrequests: |resource is denied|no space left))/,
    summary: 'The container image could not be pulled.',
    caveat: 'Many compute nodes cannot reach a registry at all.',
    advice: PULL_BEFOREHAND,
    source: 'Apptainer, Docker, Kubernetes, enroot',
    matches: [
      'FATAL:   Unable to handle docker://ubuntu:22.04 uri: failed to get checksum: pinging container registry',
      '[ERROR] URL https://nvcr.io/v2/nvidia/pytorch/manifests/99.01 returned error code: 404 Not Found',
    ],
    rejects: ['FATAL:   While making image from oci registry: reading manifest 1.0 in quay.io/x/y: manifest unknown'],
  },
  {
    id: 'container/no-image-file',
    role: 'start',
    category: 'missing-file',
    force: 'fatal',
    cues: ['could not open image', 'mount source', 'bind source path'],
    pattern: firstOf(
      /could not open image (?<path>[^\s:]+):.{0,900}?no such file or directory/,
      /mount source (?<path>\S+) doesn't exist/,
      /bind source path does not exist: (?<path>[^\s"]*[^\s".])/,
    ),
    summary: ({ path }) => `The container cannot start: ${path} does not exist on the node.`,
    caveat: "A bind may come from APPTAINER_BIND or the site's settings rather than the command.",
    advice: FIND_PATH,
    source: 'Apptainer, Docker',
    matches: [
      "FATAL:   container creation failed: mount /data->/data error: while mounting /data: mount source /data doesn't exist",
      'FATAL:   could not open image /img/a.sif: failed to retrieve path for /img/a.sif: lstat /img/a.sif: no such file or directory',
    ],
  },
  {
    id: 'container/bad-image-file',
    role: 'start',
    category: 'image-pull',
    cues: ['image format not', 'bad superblock for', 'invalid sif', "image's architecture"],
    pattern:
      /image format not recognized|bad superblock for squashfs|invalid SIF (?:magic|version)|the image's architecture \(\w+\) could not run/,
    summary: 'The image file is damaged, incomplete or made for another kind of machine.',
    caveat: 'Tasks that pull to the same cache at once can read a half-written image.',
    advice: {
      ...PULL_BEFOREHAND,
      action: 'Delete the image file, and pull it again before the job starts.',
      expect: 'The container starts.',
    },
    source: 'Apptainer',
    matches: ['FATAL:   could not open image /img/a.sif: image format not recognized'],
  },
  {
    id: 'container/runtime-unusable',
    role: 'start',
    category: 'environment',
    cues: [
      'docker daemon',
      'user namespace',
      'loop device',
      'device driver',
      'nvidia-container-cli',
      'setuid bit',
      'starter-suid',
      'container creation failed',
    ],
    pattern:
      /Cannot connect to the Docker daemon|(?:[Ff]ailed to|[Cc]ould not) create (?:\w+ )?user namespace.*|(?:failed to (?:find|attach)|could not attach image file to|no) loop devices?.*|could not select device driver|nvidia-container-cli: \w+ error.*|starter-suid doesn't have setuid bit|container creation failed: (?!.{0,600}(?:doesn't exist|[Nn]o space left|quota exceeded|loop device|superblock)).*/,
    summary: 'The container runtime could not set up a container on this node.',
    caveat: 'Other nodes may be set up differently.',
    advice: {
      kind: 'check',
      action: "Start a trivial container on the same node, and send the result to the site's support.",
      expect: 'It fails too, which shows that your image is not at fault.',
    },
    source: 'Docker, Apptainer',
    matches: [
      'docker: Cannot connect to the Docker daemon at unix:///var/run/docker.sock. Is the docker daemon running?',
    ],
  },
  {
    id: 'container/oom-killed',
    role: 'start',
    category: 'host-oom',
    force: 'verdict',
    cues: ['oomkilled', 'container killed', 'killed due to memory'],
    pattern: /\bOOMKilled\b(?!"?[:=] ?false)|Container killed (?:by YARN for exceeding (?:\w+ )?memory|due to memory)/,
    summary: 'The container was killed for using more memory than its limit.',
    caveat: 'Files in /dev/shm count towards the limit.',
    advice: {
      kind: 'fix',
      action: "Raise the container's memory limit, or have it hold less at once.",
      expect: 'Peak memory levels off below the new limit. If it keeps climbing, memory is leaking.',
    },
    source: 'Kubernetes, Docker, YARN, AWS Batch',
    matches: ['      Reason:       OOMKilled', 'OutOfMemoryError: Container killed due to memory usage'],
    rejects: ['"OOMKilled": false,'],
  },
  {
    id: 'container/chatter',
    role: 'noise',
    cues: [
      'unable to find image',
      'skipping mount',
      'harmless eperm',
      'underlay of',
      'not found, will not',

      'could not find any nv',
    ],
    pattern:
      /Unable to find image '[^']+' locally|WARNING: +(?:[Ss]kipping mount|underlay of|Could not find any nv).*|harmless EPERM.*|INFO: +\w+ not found, will not be able.*/,
    summary: 'The container runtime reports a routine detail of starting up.',
    source: 'Docker, Apptainer',
    matches: [
      "Unable to find image 'ubuntu:22.04' locally",
      "WARNING: Skipping mount /etc/localtime [binds]: /etc/localtime doesn't exist in container",
    ],
  },
];
