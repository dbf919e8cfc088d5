#compdef agent
_agent() {
  local -a offers
  offers=(${(f)"$(agent completion words "${(@)words[2,CURRENT]}")"})
  if (($#offers)); then compadd -a offers; else _files; fi
}
if [[ $funcstack[1] == _agent ]]; then _agent "$@"; else compdef _agent agent; fi
