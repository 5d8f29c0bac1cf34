# Completion for bash. It asks gimpsd itself for its commands and options, so it cannot go stale.
# shellcheck shell=bash
_gimpsd() {
  local gimpsd=${1/#\~/$HOME} current=$2 commands word choices command=()
  commands=$("$gimpsd" --help 2>/dev/null | sed -n '/^Subcommands:/,/^$/s/^  \([a-z][^ ]*\).*/\1/p')
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    if ((${#command[@]} == 0)) && grep -qxF -- "$word" <<<"$commands"; then command=("$word"); fi
  done
  if [[ $current == -* ]]; then
    choices=$("$gimpsd" "${command[@]}" --help 2>/dev/null | sed -nE 's/^ +(-.,)?(--[a-z-]+).*/\2/p')
  elif ((${#command[@]} == 0)) && [[ $3 != -* ]]; then
    choices=$commands
  fi
  mapfile -t COMPREPLY < <(compgen -W "${choices-}" -- "$current")
}
complete -o default -F _gimpsd gimpsd
