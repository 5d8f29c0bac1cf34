#compdef gimpsd
# Completion for zsh. It asks gimpsd itself for its commands and options, so it cannot go stale.
local gimpsd=${~words[1]}
local -a described names before chosen flags
described=(${(f)"$($gimpsd --help 2>/dev/null | sed -n '/^Subcommands:/,/^$/s/^  \([a-z][^ ]*\) */\1:/p')"})
names=(${described%%:*})
before=(${words[2,CURRENT-1]})
chosen=(${before:*names})

if [[ $PREFIX == -* ]]; then
  flags=(${(f)"$($gimpsd $chosen[1] --help 2>/dev/null | sed -nE 's/^ +(-.,)?(--[a-z-]+)( [^ ]+)* */\2:/p')"})
  _describe option flags
elif (( $#chosen == 0 )) && [[ $words[CURRENT-1] != -* ]]; then
  _describe command described
else
  _files
fi
