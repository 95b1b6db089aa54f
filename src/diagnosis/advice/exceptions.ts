import { check, fix, type Reading } from './reading.js';

const code = (text: string): string => `\`${text}\``;
const firstIn = (pattern: RegExp, source = ''): string | undefined => pattern.exec(source.slice(0, 300))?.[1];

/** The one thing that a line indexes, when there is no doubt which. */
function indexed(source = ''): string | undefined {
  const names = new Set(
    source
      .slice(0, 300)
      .replace(/^[^=(]*[^=!<>]=(?!=)/, '')
      .match(/[A-Za-z_][\w.]*(?=\[)/g),
  );
  return names.size === 1 ? code([...names].join('')) : undefined;
}

/** Python's exceptions, by their type and the interpreter's own wording. The more particular form comes first. */
export const EXCEPTIONS: readonly Reading[] = [
  [
    /^(?:Type|Attribute)Error\b/,
    ({ source }) => {
      const name = firstIn(/^(?:import|from) (\w+)/, source);
      return name === undefined
        ? undefined
        : fix(
            `Importing ${name} fails inside an installed package, so two versions do not fit. Upgrade the package in the stack's last frame, or pin what it calls.`,
          );
    },
  ],
  [
    /TypeError: (?<call>[\w.]+\(\)) received an invalid combination/,
    ({ call, at }) =>
      check(
        `Print the type of each argument to ${call} at ${at}, and of each item in a tuple, and compare them with the forms that the message lists.`,
      ),
  ],
  [
    /NameError: (?:global )?name '(?<name>\w+)' is not defined/,
    ({ name, at }) => fix(`Define or import ${name} before ${at} uses it, or correct its spelling.`),
  ],
  [
    /UnboundLocalError: .{0,30}variable '(?<name>\w+)'/,
    ({ name, at }) =>
      fix(`Give ${name} a value on every path to ${at}: the branch or loop that sets it did not run this time.`),
  ],
  [
    /\bKeyError: (?<key>'[^']{1,60}'|"[^" ]{1,60}"|-?\d+)$/,
    ({ key, at, source }) =>
      /\benviron\[/.test(source ?? '')
        ? fix(`Export ${key} in the job script, or start the program with the launcher that sets it: ${at} reads it.`)
        : check(
            `Print the keys or columns of ${indexed(source) ?? 'the dict or table that is read'} at ${at}: ${key} is not among them.`,
            'If it is there under another spelling or type, use that. If not, add it where the data or settings are made.',
          ),
  ],
  [
    /KeyError: .None of \[.{0,300} are in the \[(?<axis>index|columns)\]|KeyError: .\[.{0,300}\] not (?:in index|found in axis)/,
    ({ axis = 'columns and index', at }) =>
      check(
        `Print the ${axis} of the table that is read at ${at}: the names in the message are not there.`,
        'If they are there under another spelling, use that. If not, find the step that dropped or never added them.',
      ),
  ],
  [
    /'NoneType' object has no attribute '(?:group|groups|groupdict|span)'/,
    ({ at }) =>
      check(
        `Print the text that is searched at ${at}: the regular expression did not match it. Mend the pattern, or handle that case.`,
      ),
  ],
  [
    /'NoneType' object (?:has no attribute '(?<name>\w+)'|is not \w+)|TypeError: (?!.*invalid combination).{0,120}\bNoneType\b/,
    ({ name, at, source }) => {
      const owner = name && firstIn(new RegExp(String.raw`([A-Za-z_][\w.]*)\.${name}\b`), source);
      return check(
        `Find why ${owner ? code(owner) : 'a value'} is None at ${at}: look for a setting that was not given, or a call that returned nothing.`,
      );
    },
  ],
  [
    /AttributeError: (?:type object )?'(?<type>[\w.]+)' (?:object )?has no attribute '(?<name>\w+)'/,
    ({ type, name, at }) =>
      type === 'Namespace'
        ? fix(`Add an option for ${name} to the argument parser, or correct the name that ${at} reads.`)
        : check(
            `Check at ${at} that the object is meant to be of type ${type}. If it is, ${name} is misspelt, not yet set, or from another version of that class.`,
          ),
  ],
  [
    /TypeError: (?<call>[\w.<>]+\(\)) got an unexpected keyword argument '(?<name>\w+)'/,
    ({ call, name, at }) =>
      fix(`Remove or rename the argument ${name} in the call from ${at}, or use a version of ${call} that takes it.`),
  ],
  [
    /TypeError: (?<call>[\w.<>]+\(\)) missing \d+ required [\w -]+: (?<names>.{1,100})/,
    ({ call, names, at }) => fix(`Pass ${names} to ${call} in the call from ${at}.`),
  ],
  [
    /TypeError: (?<call>[\w.<>]+\(\)) (?:takes|got multiple values)/,
    ({ call, at }) => fix(`Make the arguments in the call from ${at} match the definition of ${call}.`),
  ],
  [
    /Object of type '?(?<type>\w+)'? is not JSON serializable/,
    ({ type = '', at }) => {
      const how = /^(?:ndarray|Tensor|u?int\d+|float\d+|bool_?)$/.test(type) ? 'with `.tolist()`' : 'to a plain type';
      return fix(`Convert each ${type} ${how} before ${at} writes it, or give the JSON call a \`default=\` that does.`);
    },
  ],
  [
    /TypeError: (?<type>string|list|tuple) indices must be integers/,
    ({ type, at, source }) =>
      check(
        `Print ${indexed(source) ?? 'the value and its index'} at ${at}: a ${type} is indexed there by something other than a whole number.`,
        'If a record or dict was meant, the code that produced it yields something else, such as its keys or raw lines.',
      ),
  ],
  [
    /truth value of an? .{1,60} is ambiguous|Boolean value of Tensor with more than one/,
    ({ at }) =>
      fix(
        `Find the array that is used as a condition at ${at}. Reduce it with \`.any()\` or \`.all()\`, or pass a single value if one was meant.`,
      ),
  ],
  [
    /(?:not enough|too many) values to unpack/,
    ({ at }) => fix(`Print the value that ${at} unpacks, and make the number of names match its length.`),
  ],
  [
    /invalid literal for int\(\).{0,20}: '-?\d*\.\d+'$/,
    ({ at }) =>
      fix(`Read the value as a float at ${at}, or give a whole number: it is a decimal, and is read as an integer.`),
  ],
  [
    /(?:could not convert string to float|invalid literal for int\(\)).{0,20}: ''$/,
    ({ at }) =>
      check(
        `Find why the field that ${at} reads as a number is empty: a blank line, a missing value, an unset variable or the end of the file.`,
      ),
  ],
  [
    /could not convert string to float|invalid literal for int\(\)/,
    ({ at }) =>
      check(
        `Find the field or argument that ${at} reads as a number: look for a header row, an empty value or the wrong separator.`,
      ),
  ],
  [
    /IndexError: (?!too many|Dimension)(?:.{0,60}out[ -]of[ -](?:range|bounds)|pop from)/,
    ({ at, source }) => {
      const position = firstIn(/\bargv\[(\d+)\]/, source);
      return position
        ? fix(`Give the script its argument number ${position}, which ${at} reads. An unset variable passes none.`)
        : check(
            `Print the length of ${indexed(source) ?? 'what is indexed'} and the index at ${at}.`,
            'If it is empty, the step that fills it found nothing. If not, the index assumes another size.',
          );
    },
  ],
  [
    /ZeroDivisionError/,
    ({ at, source = '' }) => {
      // A literal is never the one that is zero.
      const [only = '', ...others] = source.slice(0, 300).match(/(?<=[/%] ?)[^\d\s/][\w.]*(?:\([\w.]+\)|[([])?/g) ?? [];
      const isPlain = others.length === 0 && /^\w[\w.]*(?:\(.+\))?$/.test(only);
      return check(`Find why ${isPlain ? code(only) : 'the divisor'} is zero at ${at}, and mend or guard that case.`);
    },
  ],
  [
    /^AssertionError\b/,
    ({ at, source }) => {
      const condition = firstIn(/^assert\b ?(.{1,120}?)(?:, *f?["'].*)?$/, source)?.replace(
        /^\((?=[^()]*(?:\([^()]*\)[^()]*)*\)$)(.*)\)$/,
        '$1',
      );
      const isWhole = condition !== undefined && !/[(\\,]$/.test(condition);
      return check(
        `Print the values in ${isWhole ? code(condition) : 'the assertion'} at ${at}, which was false, and correct the input or setting behind them.`,
      );
    },
  ],
  [
    /^NotImplementedError:?$/,
    ({ at }) =>
      check(
        `Read the branch that ends at ${at}: it has no case for a value that this job gave it. Use one that it handles, or add the case.`,
      ),
  ],
  [
    /^RecursionError/,
    ({ at }) =>
      check(
        `Find why the call at ${at} never reaches its base case. Raise the recursion limit only if that depth is meant.`,
      ),
  ],
  [
    /^StopIteration/,
    ({ at }) => check(`Find why the iterator at ${at} is empty or used up, or give \`next\` a default.`),
  ],
  [
    /\b(?:scalar types?|dtypes?|should be the same|found dtype)\b|not implemented for '\w+'/,
    ({ at }) =>
      check(
        `Print the dtype of each input to the call at ${at}, and cast the odd one to the type that the message asks for.`,
      ),
  ],
  [
    /^(?:[\w.]+\.)?(?:Runtime|Value|Index|Type|InvalidArgument)Error: .{0,200}?\b(?:shapes?|dimensions?|broadcast|subscripts|too many indices)\b/i,
    ({ at }) =>
      check(
        `Print the shape of each operand at ${at}, and trace the one that is not as intended back to where it is made.`,
      ),
  ],
  [
    /^(?:[\w.]+\.)?TypeError: (?:unsupported operand|'\w+' object|can only concat|'[<>=]+' not supported|expected|must be)/,
    ({ at }) => check(`Print the type of each value at ${at}, and convert the odd one where it is made.`),
  ],
  [
    /^(?:sqlite3|psycopg2?|pymysql|sqlalchemy|duckdb)\..{0,120}\b(?:table|column|relation)\b/,
    ({ at }) =>
      check(
        `Compare the statement at ${at} with the table as it is in the database, which an earlier run may have made.`,
      ),
  ],
];
