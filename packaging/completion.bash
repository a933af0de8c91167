# shellcheck shell=bash
# bash completion for mrsql. What is not listed here falls back to file names.
_mrsql() {
    local word=$2 previous=$3 choices=
    case $previous in
    -O | --format) choices='table tsv csv excel json jsonl markdown' ;;
    --on-error) choices='fail skip' ;;
    --dialect) choices='mrsql hive' ;;
    --engine) choices='local hadoop spark' ;;
    --simd) choices='scalar avx2 avx512 neon' ;;
    *) [[ $word == -* ]] && choices=$("$1" --help | grep -oE -- '--[a-z-]+') ;;
    esac
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o default -F _mrsql mrsql
