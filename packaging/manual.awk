# Turns a program's --help into its manual page. The input is the overview, then any commands' own
# help. Variables: program, section, summary, version, date, and see (the other program).

function roff(text) {
    gsub(/\\/, "\\e", text)
    gsub(/-/, "\\-", text)
    return "\\&" text
}

function heading(level, text) {
    print level " \"" roff(text) "\""
}

BEGIN {
    printf ".TH %s %s %s \"saveslot %s\"\n.nh\n.ad l\n", toupper(program), section, date, version
    print ".SH NAME\n" program " \\- " summary
}

/^Usage: / && usages++ {
    if (usages == 2)
        heading(".SH", "EACH COMMAND")
    heading(".SS", substr($0, 8))
    next
}

/^Usage: / {
    print ".SH SYNOPSIS\n.B " roff(substr($0, 8)) "\n.PP"
    next
}

!usages { next }

/^[A-Z].*:$/ {
    heading(".SH", toupper(substr($0, 1, length($0) - 1)))
    next
}

# A term's description is beside it, or indented further on the next line.
/^  [^ ]/ {
    if (usages == 1)
        in_overview[$0] = 1
    else if ($0 in in_overview)
        next
    split(substr($0, 3), part, /  +/)
    print ".TP\n.B " roff(part[1])
    if (2 in part)
        print roff(part[2])
    in_list = 1
    next
}

/^$/ { next }

{
    if (in_list && !/^ /)
        print ".PP"
    in_list = in_list && /^ /
    sub(/^ +/, "")
    print roff($0)
}

END {
    print ".SH \"SEE ALSO\"\n.BR " see
}
