function __agent_offers
    set -l before (commandline -opc)
    set -l typed (commandline -ct)
    agent completion words $before[2..] "$typed" | string match -r '.+'
end
complete -c agent -n '__agent_offers >/dev/null' -f -a '(__agent_offers)'
