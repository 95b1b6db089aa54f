/** What the far side can be asked to do. Each is a shell function below, and none of them writes. */
export type Operation = 'greet' | 'facts' | 'link' | 'resolve' | 'list' | 'glob' | 'block' | 'query';

/** Size, uid, gid, mode in hexadecimal, modification time, and then what tells one file from another. */
const STAT_FORMAT = '%s %u %g %f %Y %d:%i';

/** What `block` and `query` exit with when they do not try. */
export const STATUS = { refused: 77, absent: 127 };

/**
 * The whole of the far side, for any POSIX `sh`, sent down standard input. `answer` runs one operation and prints two
 * frames: its output, then its exit status and errors. The first boundary ends whatever the login printed.
 */
export function remoteScript(boundary: string): string {
  return String.raw`
exec 3>&1
IFS=
answer() {
  errors=$(LC_ALL=C; export LC_ALL; "ff_$@" 2>&1 >&3 3>&- </dev/null)
  printf '%s%s %s%s' ${boundary} "$?" "$errors" ${boundary}
}
ff_facts() { stat -L -c '${STAT_FORMAT}' -- "$1"; }
ff_link() { stat -c '${STAT_FORMAT}' -- "$1"; }
ff_greet() { ff_facts / >/dev/null && if [ -d "$1" ]; then echo shared; fi; }
ff_resolve() { ff_facts "$1" >/dev/null && readlink -f -- "$1"; }
ff_list() {
  ls -f -- "$1/" >/dev/null && cd -P -- "$1" >/dev/null || return
  for name in * .[!.]* ..?*; do
    if [ -L "$name" ]; then type=link
    elif [ -f "$name" ]; then type=file
    elif [ -d "$name" ]; then type=folder
    elif [ -e "$name" ]; then type=other
    else continue
    fi
    printf '%s %s\000' $type "$name"
  done
}
ff_glob() { for name in $1; do if [ -f "$name" ]; then printf '%s\000' "$name"; fi; done; }
ff_block() {
  ff_facts "$1" >/dev/null || return
  [ -f "$1" ] || return ${STATUS.refused}
  {
    [ -f /dev/stdin ] || return ${STATUS.refused}
    [ "$4" = any ] || [ "$(stat -L -c %u /dev/stdin)" = "$4" ] || return ${STATUS.refused}
    ff_facts /dev/stdin && tail -c "+$2" | head -c "$3"
  } <"$1"
}
ff_query() {
  seconds=$1 program=$2
  shift 2
  set -- env "$@"
  if ! command -v "$program" >/dev/null; then
    set -- "$(command -v bash || echo sh)" -lc 'exec >&4 2>&5; command -v "$0" >/dev/null || exit ${STATUS.absent}; exec "$@"' "$program" "$@"
    exec 4>&1 5>&2 >/dev/null 2>&1
  fi
  if command -v timeout >/dev/null; then set -- timeout -k 2 "$seconds" "$@"; fi
  exec "$@"
}
printf %s ${boundary}
`;
}
