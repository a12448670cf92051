# Completion for fish. The program itself knows what may come next.
function __netling_offers
    set -l words (commandline -opc)
    set -l typed (commandline -ct)
    $words[1] --complete $words[2..] "$typed" 2>/dev/null
end
complete -c netling -n 'contains :files (__netling_offers)' --force-files
complete -c netling --no-files -a '(__netling_offers | string match -v :files)'
