# Completion for fish. It asks gimpsd itself for its commands and options, so it cannot go stale.
function __gimpsd_commands
    gimpsd --help 2>/dev/null | sed -n '/^Subcommands:/,/^$/s/^  \([a-z][^ ]*\) */\1\t/p'
end

function __gimpsd_chosen
    set -l names (__gimpsd_commands | string split -f1 \t)
    for word in (commandline -opc)[2..]
        contains -- $word $names; and echo $word; and return
    end
    return 1
end

function __gimpsd_options
    gimpsd (__gimpsd_chosen) --help 2>/dev/null | sed -nE 's/^ +(-.,)?(--[a-z-]+)( [^ ]+)* */\2\t/p'
end

complete -c gimpsd -f -a '(__gimpsd_commands)' \
    -n 'not __gimpsd_chosen >/dev/null; and not string match -q -- "-*" (commandline -opc)[-1]'
complete -c gimpsd -f -a '(__gimpsd_options)' -n 'string match -q -- "-*" (commandline -ct)'
