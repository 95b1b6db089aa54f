import type { Rule } from '../../../model/rule.js';

export const dataLoaderRules: Rule[] = [
  {
    id: 'dataloader/worker-raised',
    role: 'follow',
    cues: ['in dataloader worker', 'in pin memory thread', 'in replica '],
    pattern: /Caught \w+ in (?:DataLoader worker process|pin memory thread for device|replica) \d+/,
    summary: "PyTorch passed on a worker's exception.",
    fetch: { what: 'The `Original Traceback` that follows this line' },
    source: 'PyTorch',
    matches: ['KeyError: Caught KeyError in DataLoader worker process 1.'],
  },
  {
    id: 'dataloader/worker-exit',
    role: 'follow',
    cues: ['dataloader worker (pid'],
    pattern:
      /DataLoader worker \(pid(?:\(s\))? (?<pid>\d+)[\d, ]*\) (?:is killed by signal: (?!Bus error|Hangup)(?<signal>[A-Za-z ]+)|exited unexpectedly(?: with exit code (?<code>\d+))?)/,
    summary: ({ signal }) => `A DataLoader worker died${signal ? ` (${signal})` : ''}.`,
    fetch: { what: "The worker's own error, which a rerun with `num_workers=0` shows, and the job's peak memory" },
    source: 'PyTorch',
    matches: [
      'RuntimeError: DataLoader worker (pid 4021) is killed by signal: Killed. ',
      'RuntimeError: DataLoader worker (pid(s) 4021, 4022) exited unexpectedly',
    ],
  },
  {
    id: 'dataloader/shared-memory',
    role: 'start',
    category: 'resource-limit',
    layer: 'platform',
    cues: ['bus error', 'unable to write to file </torch', 'unable to allocate shared memory'],
    pattern:
      /(?:DataLoader worker \(pid \d+\) is killed by signal: Bus error|Unexpected bus error encountered in worker|unable to write to file <\/torch_|unable to allocate shared memory\(shm\)).*/,
    summary: 'DataLoader workers ran out of shared memory (/dev/shm).',
    caveat: 'A bus error can also come from a memory-mapped file that was cut short.',
    advice: {
      kind: 'fix',
      action: 'Enlarge /dev/shm (`--shm-size` for Docker), or lower `num_workers` and `prefetch_factor`.',
      expect: '`df -h /dev/shm` keeps room to spare while batches load.',
    },
    source: 'PyTorch',
    matches: [
      'ERROR: Unexpected bus error encountered in worker. This might be caused by insufficient shared memory (shm).',
      "RuntimeError: DataLoader worker (pid 88) is killed by signal: Bus error. It is possible that dataloader's workers are out of shared memory.",
      'RuntimeError: unable to write to file </torch_512_2207812_3>: No space left on device (28)',
    ],
  },
  {
    id: 'dataloader/descriptors',
    role: 'start',
    category: 'resource-limit',
    cues: ['items of ancdata', 'communication with the workers'],
    pattern: /received 0 items of ancdata|Too many open files\. Communication with the workers is no longer possible/,
    summary: 'DataLoader ran out of file descriptors for the tensors that its workers share.',
    caveat: 'Code that keeps every batch holds their descriptors, and will outgrow any limit.',
    advice: {
      kind: 'fix',
      action: 'Raise the open-file limit in the job script, and clone any batch tensors that you keep.',
      command: 'ulimit -n "$(ulimit -Hn)"',
      expect: 'The count of open descriptors levels off.',
    },
    source: 'PyTorch',
    matches: ['RuntimeError: received 0 items of ancdata'],
  },
  {
    id: 'dataloader/timeout',
    role: 'start',
    category: 'hang',
    layer: 'data',
    cues: ['dataloader timed out'],
    pattern: /DataLoader timed out after (?<seconds>[\d.]+) seconds/,
    summary: ({ seconds }) => `No DataLoader worker produced a batch for ${seconds} seconds.`,
    caveat: 'Slow storage and a deadlock in a forked worker look alike.',
    advice: {
      kind: 'check',
      action: 'Rerun with `num_workers=0`.',
      expect: 'If it still stalls, a read is slow or stuck. If not, the workers deadlock after the fork.',
    },
    source: 'PyTorch',
    matches: ['RuntimeError: DataLoader timed out after 120 seconds'],
  },
  {
    id: 'dataloader/uneven-samples',
    role: 'start',
    category: 'input-data',
    layer: 'data',
    cues: [
      'stack expects each tensor',
      'should be of equal size',
      'must contain tensors',
      'storage that is not resizable',
    ],
    pattern:
      /stack expects each tensor to be equal size|each element in list of batch should be of equal size|default_collate: batch must contain tensors|Trying to resize storage that is not resizable/,
    summary: 'The samples of one batch differ in shape or type, so they cannot be stacked.',
    caveat: 'It may be one odd sample or a missing padding step.',
    advice: {
      kind: 'fix',
      action:
        'Make the samples agree: pad or resize them in the dataset or a `collate_fn`, and mend any that are malformed.',
      expect: 'A pass over the DataLoader alone completes.',
    },
    source: 'PyTorch',
    matches: [
      'RuntimeError: stack expects each tensor to be equal size, but got [3, 224, 224] at entry 0 and [1, 224, 224] at entry 5',
    ],
  },
  {
    id: 'dataloader/empty-dataset',
    role: 'start',
    category: 'input-data',
    layer: 'data',
    cues: [
      'emptydataseterror',
      'got num_samples=0',
      'found no valid file for',
      'find any class folder',
      'no valid training rows',
      'corresponds to no data',
    ],
    pattern:
      /num_samples should be a positive integer value, but got num_samples=0|Found no valid file for the classes|Couldn't find any class folder in|dataset produced no valid training rows|Instruction "\w+" corresponds to no data|EmptyDatasetError: /,
    summary: 'The dataset has no usable samples.',
    caveat: 'The path may be wrong, or a filter may have dropped every row.',
    advice: {
      kind: 'check',
      action: "Print the dataset's length before and after filtering, from the job's working directory.",
      expect: 'It is zero from the start (the path or pattern) or after one filter.',
    },
    source: 'PyTorch, torchvision, Hugging Face datasets, AReno',
    matches: ['ValueError: num_samples should be a positive integer value, but got num_samples=0'],
  },
  {
    id: 'dataloader/bad-image',
    role: 'start',
    category: 'input-data',
    layer: 'data',
    cues: [
      'src.empty()',
      'ssize.empty()',
      'cannot identify image file',
      'image file is truncated',
      'broken data stream when',
    ],
    pattern:
      /cannot identify image file(?: '(?<path>[^']+)')?|image file is truncated|broken data stream when reading image file|Assertion failed\) !(?:_src|ssize)\.empty\(\)/,
    summary: ({ path = 'An image' }) => `${path} could not be read as an image.`,
    caveat: 'Other files of the dataset may be damaged too.',
    advice: {
      kind: 'fix',
      action: ({ path = 'the damaged image' }) =>
        `Replace or remove ${path}, and open every image once to find others.`,
      expect: 'A pass over the dataset alone completes.',
    },
    source: 'Pillow',
    matches: [
      "cv2.error: OpenCV(4.8.0) color.cpp:182: error: (-215:Assertion failed) !_src.empty() in function 'cvtColor'",
      "PIL.UnidentifiedImageError: cannot identify image file '/data/train/0412.jpg'",
      'OSError: image file is truncated (12 bytes not processed)',
    ],
  },
];
