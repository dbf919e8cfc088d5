_agent() {
  local typed=${COMP_WORDS[COMP_CWORD]}
  # shellcheck disable=SC2207 # the words hold no spaces or wildcards
  COMPREPLY=($(agent completion words "${COMP_WORDS[@]:1:COMP_CWORD-1}" "${typed#=}"))
}
complete -o default -F _agent agent
