# Completion for bash. The program itself knows what may come next.
# shellcheck shell=bash
_netling() {
    local line=${COMP_LINE:0:COMP_POINT} words offers
    read -ra words <<<"$line"
    [[ $line != *[[:space:]] ]] || words+=("")
    mapfile -t offers < <("${1/#\~/$HOME}" --complete "${words[@]:1}" 2>/dev/null)
    offers=("${offers[@]%%$'\t'*}")
    if [[ ${offers[0]-} == :files ]]; then
        compopt -o default
    else
        COMPREPLY=("${offers[@]#*=}") # bash starts a new word after =
    fi
}
complete -F _netling netling
